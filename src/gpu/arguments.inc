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

// Planes of Y', Cb, Cr and alpha that all have the picture's height.
struct PlanesArguments {
  int width;
  int height;
  int chroma_shift;
  int depth;
  int offsets[4];
  int strides[4];
};

// How the fields of a row take turns among the components: one of these, for a kernel's variant.
KILN_CONSTANT int kPlaneFields = 0;
KILN_CONSTANT int kPairFields = 1;    // Cb Cr
KILN_CONSTANT int kPackedFields = 2;  // Cb Y' Cr Y'
KILN_CONSTANT int kRgbFields = 3;
KILN_CONSTANT int kRgbaFields = 4;
KILN_CONSTANT int kFieldOrders = 7;
// A field is a code in 16 bits, unless the variant has one of these flags too.
KILN_CONSTANT int kByteFields = 8;
KILN_CONSTANT int kTenBitFields = 16;
KILN_CONSTANT int kHalfFloatFields = 32;
KILN_CONSTANT int kSingleFloatFields = 2048;
KILN_CONSTANT int kBlueFirstFields = 4096;
// A flag for what a kernel reads.
KILN_CONSTANT int kHalfWidthChroma = 64;

// More flags for the variant of convert.comp, for the chroma of the picture that it makes.
KILN_CONSTANT int kToHalfWidth = 128;
KILN_CONSTANT int kToHalfHeight = 256;
// It reads what scale.comp wrote, and may have to mix that for Y'CbCr too.
KILN_CONSTANT int kFromScaled = 512;
KILN_CONSTANT int kToMixedYcbcr = 1024;

KILN_CONSTANT int kConvertWorkgroupSize = 128;
KILN_CONSTANT int kConvertRows = 4;  // For each invocation.

struct ConvertArguments {
  ColorArguments color;
  int width;
  int height;
  int source;  // The offset of its planes, which lie back to back.
  int has_alpha;
  int field_count;
  // The rest is of the picture, and of the plane in hand.
  int depth;
  int alpha_depth;
  int sample_shift;
  int reserved_codes;
  int plane;
  int offset;
  int units;  // The words or the texels of a row.
  int rows;
};

// More flags for the variant of a kernel that loads a picture, whose fields are those of the plane
// that holds its chroma.
KILN_CONSTANT int kHalfHeightChroma = 128;
KILN_CONSTANT int kMixedComponents = 256;
KILN_CONSTANT int kKeptSites = 512;  // As Conversion::KeepsSites says.

// A picture of any format, and what takes it to 16-bit Y'CbCr whose chroma is sited left.
struct SourceArguments {
  PlanesArguments planes;
  ColorArguments color;  // Its chroma_shift is that of the result.
  int sample_shift;
  float alpha_scale;  // 0 if the picture has no alpha.
  int field_count;
};

// Another flag, for the variant of scale.comp.
KILN_CONSTANT int kWeighsByAlpha = 1024;
KILN_CONSTANT int kScaleWorkgroupSize = 128;

// As in picture/scaling.hpp. `first` and `last` are the samples that repeat outwards.
struct AxisArguments {
  int start;
  int step;
  int unit;
  int first;
  int last;
  int count;
};

struct ScaledPlanes {
  PlanesArguments planes;
  int sample_shift;
};

// For one field of one component.
struct ScaleArguments {
  ScaledPlanes source;
  AxisArguments across;
  AxisArguments down;
  int component;
  int field;
  int field_count;
  int offset;    // Of the plane of floats that it makes.
  float opaque;  // The source's highest alpha.
  float gain;    // For the results.
};
