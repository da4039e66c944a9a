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

// ---- Encoding ----

// The buffers after the picture. The tables keep their binding.
KILN_CONSTANT int kListsBinding = 1;
KILN_CONSTANT int kSearchBinding = 3;
KILN_CONSTANT int kResultBinding = 4;

// The coding kernels give each scan position an invocation.
KILN_CONSTANT int kPositions = 64;

// The ladder has no more, and steer.comp gives each an invocation.
KILN_CONSTANT int kMostRungs = 96;

// How the coefficients at one scan position become levels. Magnitudes under the threshold become 0.
// Others have `rounding` added and are divided by the step.
struct QuantiserRule {
  int threshold;
  float rounding;
  float inverse_step;
  int max_level;
};

// What the frames of a stream share, as long as they stay progressive or stay interlaced.
struct EncodeTables {
  int field_count;
  int coded_height;  // These two are of one picture.
  int rows;
  int columns;
  int slices_per_row;
  int slice_count;
  int chroma_shift;
  int alpha_depth;
  int last_rung;
  // For luma and for chroma, by frequency, as in DctPlan.
  float factors[128];
  int positions[64];
  int codebooks[kContexts];  // A byte for each of a Codebook's members, from the lowest.
  // By rung, for luma and for chroma, by scan position.
  QuantiserRule rules[kMostRungs * 128];
};

struct TransformArguments {
  SourceArguments source;
  int first_parity;
};

// Rate control closes in on the budget with a sample of the slices, and then with all of them, of
// which the first round is usually enough. A wide round cuts the rungs that are left to a tenth, so
// two of them always end the search.
KILN_CONSTANT int kSampleRounds = 2;
KILN_CONSTANT int kNarrowRounds = 2;
KILN_CONSTANT int kRounds = 6;
KILN_CONSTANT int kNarrowRungs = 3;
KILN_CONSTANT int kWideRungs = 9;

// The slices before `cut` take the finer rung.
struct Choice {
  int coarser_rung;
  int finer_rung;
  int cut;
};

struct SearchState {
  Choice choice;
  uint used_words;             // Of the result's strings.
  int next_rungs[kWideRungs];  // To measure in the round in hand, and then -1 for the rest.
  // In bytes, by rung: those of all slices, and then those of the sample. 0 if not measured.
  uint totals[2 * kMostRungs];
};

// The result has the choice, a record for each of a slice's four strings, and then the strings in
// any order, each in whole cache lines, which the host takes in fastest.
KILN_CONSTANT int kLineWords = 16;
KILN_CONSTANT int kResultHeaderWords = 4;
KILN_CONSTANT int kRecordWords = 2;  // Its first word in the result, and its size in bytes.

struct CodingArguments {
  int round;
  int rungs_each;  // That a workgroup of measure.comp takes.
  uint budget;     // In bytes, for the strings of colour.
  uint sample_budget;
  int sample_stride;
  uint first_string_word;
  uint result_words;
};
