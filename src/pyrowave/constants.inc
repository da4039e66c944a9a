// Numbers that the C++ and the GLSL kernels share. KILN_CONSTANT is each language's own keyword.

// The CDF 9/7 lifting steps and gain (ITU-T T.800, F.4.8.2).
KILN_CONSTANT float kAlpha97 = -1.586134342059924F;
KILN_CONSTANT float kBeta97 = -0.052980118572961F;
KILN_CONSTANT float kGamma97 = 0.882911075530934F;
KILN_CONSTANT float kDelta97 = 0.443506852043971F;
KILN_CONSTANT float kGainSquared = 1.230174104914001F * 1.230174104914001F;

// Encoders trade this much squared error, in quantiser steps, for one bit.
KILN_CONSTANT float kBitCost = 0.155F;
// The bits that sending a 32x32 block adds: its header and, on average, half a word of padding.
KILN_CONSTANT int kBlockOverheadBits = 80;
// Encoders keep magnitudes to this many bits.
KILN_CONSTANT int kMaxPlanes = 14;
KILN_CONSTANT int kMaxBlockWords = 2 + 12 + 32 * kMaxPlanes + 32;
// The size of a block with one 8x8 block and no planes, which stands in for an empty one.
KILN_CONSTANT int kEmptyBlockWords = 3;

// A block that is over the size limit is tried again with its scale multiplied by this much.
KILN_CONSTANT float kLeastCoarsening = 1.0625F;
KILN_CONSTANT float kCoarseningPerWord = 1.0F / 64.0F;

// The scale codes of 8x8 blocks: the one that is always used, and those that best effort tries.
KILN_CONSTANT int kUsualScaleCode = 8;
KILN_CONSTANT int kFinestScaleCode = 4;
KILN_CONSTANT int kCoarsestScaleCode = 13;

KILN_CONSTANT int kRungCount = 96;
KILN_CONSTANT int kMaxBands = 48;
