// What both directions of the transform share. The includer declares `arguments` and kVariant.

const bool kIsSmall = (kVariant & kInSmallTiles) != 0;
const int kWidth = kIsSmall ? kSmallTileWidth : kTileWidth;
const int kHeight = kIsSmall ? kSmallTileHeight : kTileHeight;

#define LIFT(samples, first, last, factor)                      \
  [[unroll]] for (int i = (first); i <= (last); i += 2) {       \
    samples[i] += (factor) * (samples[i - 1] + samples[i + 1]); \
  }

// Both work in place on `count` interleaved samples, and leave all but kReach at each end right.
// The filter's gain is applied to the bands.
#define ANALYSE(samples, count)           \
  LIFT(samples, 1, (count) - 3, kAlpha97) \
  LIFT(samples, 2, (count) - 4, kBeta97)  \
  LIFT(samples, 3, (count) - 5, kGamma97) \
  LIFT(samples, 4, (count) - 6, kDelta97)
#define SYNTHESISE(samples, count)         \
  LIFT(samples, 2, (count) - 2, -kDelta97) \
  LIFT(samples, 3, (count) - 3, -kGamma97) \
  LIFT(samples, 4, (count) - 4, -kBeta97)  \
  LIFT(samples, 5, (count) - 5, -kAlpha97)

const int kLL = 0;
const int kHL = 1;
const int kLH = 2;
const int kHH = 3;

// A quad is four samples of a row, and a subblock is two quads.
struct Subblock {
  vec4 upper;
  vec4 lower;
};

const int kWindowQuads = (kTileWidth + 2 * kReach) / 4;

// The skew spreads a column over the banks of shared memory.
int WindowIndex(int quad, int row) { return row * kWindowQuads + quad + (row >> 2); }

int Component() { return int(gl_WorkGroupID.z); }
ivec2 BandSize() { return ivec2(arguments.level.band_width, arguments.level.band_height); }

// Whole-sample symmetry. Positions too far out to matter stay in range.
int Mirrored(int position, int size) {
  return max(min(abs(position), 2 * (size - 1) - position), 0);
}

int LowBandIndex(int offset, ivec2 size, ivec2 position) {
  return offset + (Component() * size.y + position.y) * ((size.x + 3) >> 2) + (position.x >> 2);
}

struct SubblockPlace {
  int block;
  int block8;
  int subblock;
};

SubblockPlace PlaceOf(int orientation, ivec2 position) {
  const ivec2 blocks = (BandSize() + 31) >> 5;
  const int band = Component() * (3 + arguments.level.is_coarsest) + orientation - kHL;
  const ivec2 block = position >> 5;
  const ivec2 block8 = (position >> 3) & 3;
  return SubblockPlace(
      arguments.level.first_block + (band * blocks.y + block.y) * blocks.x + block.x,
      4 * block8.y + block8.x, (position.x & 4) + ((position.y >> 1) & 3));
}

// Runs `statement` with own_view set to a constant. Indexing views by a variable would need a
// feature of the device.
#define WITH_OWN_VIEW(statement)                                       \
  UNROLLED_FOR(view, 3) {                                              \
    own_view = view;                                                   \
    if (view == arguments.planes.first_plane + Component()) statement; \
  }
int own_view;

int PlaneRow(int plane, int y) {
  return arguments.planes.offset + (plane * arguments.planes.height + y) * arguments.planes.stride;
}

vec4 MapLevels(vec4 samples) {
  return samples * arguments.color.matrix[4 * Component()] +
         arguments.color.matrix[4 * Component() + 3];
}
