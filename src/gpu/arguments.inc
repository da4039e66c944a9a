// What the host tells the kernels of every codec, in the subset of C++ and GLSL that both lay out
// alike. Offsets and strides count 32-bit words.

// Every kernel stays within these, which are also within WebGPU's defaults.
KILN_CONSTANT int kMaxBindings = 8;
KILN_CONSTANT int kMaxArgumentBytes = 128;
// The picture is the first buffer. After all buffers come two arrays of views of its images.
KILN_CONSTANT int kPictureBinding = 0;
KILN_CONSTANT int kStorageViewsBinding = 8;
KILN_CONSTANT int kSampledViewsBinding = 9;
KILN_CONSTANT int kViewCount = 4;
// WebGPU has no push constants, so there a kernel's arguments are a buffer too.
KILN_CONSTANT int kArgumentsBinding = 7;

struct ColorArguments {
  // A row of three factors and an offset for each result. Kernels that do not mix components take
  // the row of their z, and its first factor.
  float matrix[12];
  int chroma_shift;
  int is_sited_left;
  int is_blue_first;
};
