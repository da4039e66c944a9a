// What the host tells the kernels, in the subset of C++ and GLSL that both lay out alike. Offsets
// and strides count 32-bit words, except those of low bands, which count four floats.

// The decoder's buffers after the picture.
KILN_CONSTANT int kIndexBinding = 1;
KILN_CONSTANT int kLowBandsBinding = 2;
KILN_CONSTANT int kFrameBinding = 3;
KILN_CONSTANT int kDamageBinding = 4;

KILN_CONSTANT int kWorkgroupSize = 128;
// The coding kernels give each 8x8 block an invocation.
KILN_CONSTANT int kBlocksPerGroup = kWorkgroupSize / 16;
// The samples that a workgroup of either transform covers, and the filter's reach around them.
KILN_CONSTANT int kTileWidth = 64;
KILN_CONSTANT int kTileHeight = 48;
// A small level cannot fill the GPU, and ends sooner when each invocation has less to do.
KILN_CONSTANT int kSmallTileWidth = 32;
KILN_CONSTANT int kSmallTileHeight = 16;
KILN_CONSTANT int kInSmallTiles = 8;  // A flag for the variants of both transforms.
KILN_CONSTANT int kReach = 4;

// One level of a run of components, which the workgroups' z counts.
struct LevelArguments {
  int band_width;
  int band_height;
  int first_block;  // Of the first component's HL band.
  int is_coarsest;
  int coarse_low;  // The LL band of this level, and that of the next finer one.
  int fine_low;
};

// Planes of one size, back to back.
struct PlaneArguments {
  int width;
  int height;
  int first_plane;  // In the picture.
  int offset;
  int stride;
  int depth;
  int shift;  // The unused bits below each sample.
};

// Variants of synthesis.comp. The last two take chroma from 16-bit planes made before.
KILN_CONSTANT int kToLowBand = 0;
KILN_CONSTANT int kToPlanes = 1;
KILN_CONSTANT int kToSemiPlanar = 2;
KILN_CONSTANT int kToRgb = 3;

struct SynthesisArguments {
  LevelArguments level;
  PlaneArguments planes;
  ColorArguments color;
  int chroma_offset;
  float source_max_code;  // If not 0, samples are first rounded to the codes of this range.
};

struct IndexArguments {
  int block_count;
};

// Variants of analysis.comp: a low band, or a picture with any of the other flags.
KILN_CONSTANT int kFromLowBand = 0;
KILN_CONSTANT int kFromPicture = 1;
KILN_CONSTANT int kFromWideSamples = 2;
KILN_CONSTANT int kFromChromaPairs = 4;

struct AnalysisArguments {
  LevelArguments level;
  PlaneArguments planes;
  ColorArguments color;
};

struct GatherArguments {
  PlaneArguments rgb;
  ColorArguments color;
  int offsets[3];  // Of the 16-bit planes that it makes.
};

// Rate control estimates the frame's size at many rungs from a sample of its blocks. Then it
// measures all blocks at a few rungs in each of a few rounds, of which the first is usually enough.
KILN_CONSTANT int kSampledRungs = 8;
KILN_CONSTANT int kSampleRound = -1;
KILN_CONSTANT int kRounds = 3;
KILN_CONSTANT int kRungsPerRound = 3;
KILN_CONSTANT int kSlots = kRounds * kRungsPerRound;
KILN_CONSTANT int kSearchHeaderWords = (kSampledRungs + 2 * kSlots + 3 + 3) / 4 * 4;
// The variant of place.comp is the size of its workgroup, up to this.
KILN_CONSTANT int kMostPlacers = 512;
// The coded blocks follow their size in words and their count, on a boundary that suits the bus.
KILN_CONSTANT int kResultWords = 64;

// Flags of the variants of measure.comp and pack.comp.
KILN_CONSTANT int kWithAllScales = 1;
KILN_CONSTANT int kWithSizeLimit = 2;

struct CodingArguments {
  int block_count;
  int required_blocks;
  int budget_words;
  int max_block_words;
  int likely_rung;
  int last_rung;
  int sequence;
  int sample_stride;  // In blocks.
  int round;
};
