// What the host tells the kernels, in the subset of C++ and GLSL that both lay out alike.

// A string has at most this many blocks, and each gets an invocation.
KILN_CONSTANT int kWorkgroupSize = 32;
KILN_CONSTANT int kListLength = 2048;

// A context is a codebook's row in the kernels' tables. Contexts past the last of a kind have the
// same codebook as that one.
KILN_CONSTANT int kRunContexts = 0;
KILN_CONSTANT int kRunContextCount = 16;
KILN_CONSTANT int kLevelContexts = 16;
KILN_CONSTANT int kLevelContextCount = 9;
KILN_CONSTANT int kDcContexts = 25;
KILN_CONSTANT int kContexts = 30;

// ---- Decoding ----

// The buffers after the picture.
KILN_CONSTANT int kFrameBinding = 1;
KILN_CONSTANT int kTablesBinding = 2;
KILN_CONSTANT int kEdgesBinding = 3;
KILN_CONSTANT int kFaultsBinding = 4;
KILN_CONSTANT int kReportBinding = 5;

// A codeword's context and its leading zeros, from 16 down to none, fix its length and what to add
// to its bits for its value. An entry has the length in its low byte and the addend above that.
KILN_CONSTANT int kCodewordColumns = 17;
// Codewords that are too long have at least this value.
KILN_CONSTANT int kInvalidValue = 1048576;

struct DecodeTables {
  // For luma and for chroma, by frequency, as in DctPlan.
  float factors[128];
  int positions[64];
  int codewords[512];
};

// The host has checked that a slice's strings lie inside the frame, back to back.
struct SliceEntry {
  uint offset;    // In bytes.
  uint sizes[2];  // Of two strings each, with the first in the low half.
  uint shape;     // Its scale, which is 0 if its header is spoiled, and then these two.
};
KILN_CONSTANT int kSliceWidthBit = 10;
KILN_CONSTANT int kSliceColumnBit = 16;

// Each macroblock has this many words in the buffer of edges, for each component.
KILN_CONSTANT int kEdgeWords = 32;

KILN_CONSTANT int kNoFault = 0;
KILN_CONSTANT int kAlphaFault = 1;
KILN_CONSTANT int kCoefficientFault = 2;

// The variant of colors.comp is the side of a block as it comes out: 8, 4 or 2.
KILN_CONSTANT int kFullBlocks = 8;

// One picture of a frame. A workgroup's x and y are its slice's place in it.
struct DecodeArguments {
  PlanesArguments planes;
  int last_frame_word;
  // Slices and macroblock rows are numbered through both pictures.
  int first_slice;
  int first_row;
  int slices_per_row;
  int columns;  // Both in macroblocks.
  int rows;
  int coded_height;
  int field_count;
  int parity;
  int macroblock_side;  // As it comes out.
  int component_count;
  int reserved_codes;
  int coded_alpha_depth;  // 0 to make alpha opaque.
  int alpha_depth;
};
