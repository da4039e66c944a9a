// The contexts that a string starts in, for C++ and GLSL alike.

KILN_CONSTANT int kFirstRunContext = 4;
KILN_CONSTANT int kFirstLevelContext = 1;
// The first DC value has a codebook of its own.
KILN_CONSTANT int kFirstDcContext = 4;
KILN_CONSTANT int kLastDcContext = 3;  // Also that of the first difference.
