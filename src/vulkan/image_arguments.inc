// What the host tells the kernels that move pictures between image views and a buffer.

KILN_CONSTANT int kWordsPerWorkgroup = 64;
KILN_CONSTANT int kRowsPerInvocation = 4;
KILN_CONSTANT int kRowsPerWorkgroup = 2 * kRowsPerInvocation;
// After the buffers come three bindings of storage images, and three of sampled ones.
KILN_CONSTANT int kFirstStorageImage = 8;
KILN_CONSTANT int kFirstSampledImage = 11;

struct ImagePlane {
  int offset;  // In words, as is the stride.
  int stride;
  int width;
  int height;
  int channels;
};

struct ImageArguments {
  ImagePlane planes[3];
  int is_blue_first;
};
