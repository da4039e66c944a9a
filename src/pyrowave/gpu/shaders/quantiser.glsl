// Chooses what to send of each 8x8 block, as cpu/quantiser-inl.hpp does and explains. Measuring and
// packing must choose alike, so every step is exact or `precise`.

VARIANT(0);
const bool kTriesAllScales = (kVariant & kWithAllScales) != 0;
const bool kLimitsBlockSize = (kVariant & kWithSizeLimit) != 0;

layout(binding = 5) readonly buffer Tables {
  float band_scales[kRungCount * kMaxBands];
  int band_of_block[];
};

#define COEFFICIENT_ACCESS readonly
#include "coefficients.glsl"
#include "exchange.glsl"

// For loops over `precise` arithmetic. Where glslc unrolls a loop, the copies lose that qualifier.
// clang-format off
#define PRECISE_FOR_8(i, body)                            \
  { const int i = 0; body; } { const int i = 1; body; }   \
  { const int i = 2; body; } { const int i = 3; body; }   \
  { const int i = 4; body; } { const int i = 5; body; }   \
  { const int i = 6; body; } { const int i = 7; body; }
// clang-format on

struct Step {
  float inverse;
  float bit_cost;  // In these steps squared.
  float threshold;
};

struct Choice {
  int scale_code;
  Step step;    // Kept, since a driver may divide constants more exactly than it does variables.
  uint planes;  // A nibble for each subblock.
  int base_planes;
  int plane_count;
  int sign_count;
  float gain;
};

// What this invocation's 32x32 block comes to.
struct BlockChoice {
  Choice own;
  float scale;
  int words;  // 0 if it is not sent.
  uint ballot;
  ivec2 planes;  // Before this invocation's 8x8 block, and in all; signs likewise.
  ivec2 signs;
};

// This invocation's 32x32 block, from the start of ChooseBlock on.
int own_block;

int OwnSubblock(int subblock) { return SubblockIndex(own_block, Block8(), subblock); }

// Signed fractions of the subblock's peak, in the stream's order.
int[8] LoadFractions(int subblock) {
  const ivec2 upper = ivec2(upper_rows[OwnSubblock(subblock)]);
  const ivec2 lower = ivec2(lower_rows[OwnSubblock(subblock)]);
  int fractions[8];
  UNROLLED_FOR(x, 4) {
    fractions[2 * x] = bitfieldExtract(upper[x >> 1], 16 * (x & 1), 16);
    fractions[2 * x + 1] = bitfieldExtract(lower[x >> 1], 16 * (x & 1), 16);
  }
  return fractions;
}

Step StepAt(float block_scale, int scale_code) {
  precise const float ratio = ScaleFactor(scale_code) * (1.0 / ScaleFactor(kUsualScaleCode));
  precise const float bit_cost = kBitCost / (ratio * ratio);
  precise const float inverse = 1.0 / (block_scale * ScaleFactor(scale_code));
  precise const float threshold = 0.75 + bit_cost * (1.0 / 3.0);
  return Step(inverse, bit_cost, threshold);
}

float InSteps(int fraction, float peak, Step step) {
  precise const float steps = abs(float(fraction)) * (peak * step.inverse * (1.0 / 32767.0));
  return steps;
}

int LevelOf(float steps, Step step, int planes) {
  return steps > step.threshold ? min(max(int(steps), 1), (1 << planes) - 1) : 0;
}

int PlanesOf(Choice choice, int subblock) { return int(BitField(choice.planes, 4 * subblock, 4)); }

// The planes that a subblock would have by itself. Adds what they gain to `gain`.
int WantedPlanes(int subblock, float peak, Step step, out int signs, precise inout float gain) {
  signs = 0;
  const float largest = InSteps(32767, peak, step);
  if (largest <= step.threshold) return 0;

  const int needed = findMSB(int(largest)) + 1;
  const float top_bit = float(1 << needed >> 1);
  const int fractions[8] = LoadFractions(subblock);
  precise float own_gain = step.bit_cost * (-8.0 / 3.0);
  precise float loss = 0.0;
  PRECISE_FOR_8(v, {
    const float steps = InSteps(fractions[v], peak, step);
    own_gain += max(steps - step.threshold, 0.0);
    loss += max(steps - top_bit, 0.0);
    signs += steps > step.threshold ? 1 : 0;
  })
  if (own_gain <= 0.0) return 0;
  gain += own_gain;
  return max(needed - (loss < 4.0 * step.bit_cost ? 1 : 0), 1);
}

Choice ChooseAtScale(float own_peaks[8], float block_scale, int scale_code) {
  const Step step = StepAt(block_scale, scale_code);
  precise float gain = -8.0 * step.bit_cost;
  int wanted[8];
  int signs[8];
  int most = 0;
  PRECISE_FOR_8(s, {
    wanted[s] = WantedPlanes(s, own_peaks[s], step, signs[s], gain);
    most = max(most, wanted[s]);
  })
  if (gain <= 0.0) return Choice(scale_code, step, 0u, 0, 0, 0, 0.0);

  Choice choice = Choice(scale_code, step, 0u, max(most - 3, 0), 0, 0, gain);
  UNROLLED_FOR(s, 8) {
    const int planes = max(wanted[s], choice.base_planes);
    choice.planes |= uint(planes) << (4 * s);
    choice.plane_count += planes;
    choice.sign_count += planes > 0 ? signs[s] : 0;
  }
  return choice;
}

// Squared error plus the cost of the bits, in usual steps squared.
float CostOf(Choice choice) {
  const Step step = choice.step;
  precise float squares = 0.0;
  for (int s = 0; s < 8; ++s) {
    const int fractions[8] = LoadFractions(s);
    PRECISE_FOR_8(v, {
      const float steps = InSteps(fractions[v], peaks[OwnSubblock(s)], step);
      const float level = float(LevelOf(steps, step, PlanesOf(choice, s)));
      const float error = steps - (level + min(level, 0.5));
      squares += error * error;
    })
  }
  const int bits = choice.planes == 0u ? 0 : 24 + 8 * choice.plane_count + choice.sign_count;
  precise const float cost = kBitCost * (squares / step.bit_cost + float(bits));
  return cost;
}

Choice Choose(float own_peaks[8], float block_scale) {
  if (!kTriesAllScales) return ChooseAtScale(own_peaks, block_scale, kUsualScaleCode);
  Choice best;
  float lowest_cost = 0.0;
  for (int code = kFinestScaleCode; code <= kCoarsestScaleCode; ++code) {
    const Choice choice = ChooseAtScale(own_peaks, block_scale, code);
    const float cost = CostOf(choice);
    if (code == kFinestScaleCode || cost < lowest_cost) {
      best = choice;
      lowest_cost = cost;
    }
  }
  return best;
}

float RoundScaleUp(float scale) {
  return uintBitsToFloat((floatBitsToUint(scale) + 0xFFFFFu) & ~0xFFFFFu);
}

// The band's scale, unless the block's largest value would need more than kMaxPlanes at it.
float BlockScale(float own_peaks[8], int rung) {
  float peak = 0.0;
  UNROLLED_FOR(s, 8) peak = max(peak, own_peaks[s]);
  Exchange(floatBitsToUint(peak));
  UNROLLED_FOR(i, 16) peak = max(peak, uintBitsToFloat(ExchangedBy(i)));
  const float largest = float((1 << kMaxPlanes) - 2) * ScaleFactor(kFinestScaleCode);
  return max(band_scales[rung * kMaxBands + band_of_block[own_block]],
             RoundScaleUp(peak * (1.0 / largest)));
}

BlockChoice ChooseBlockAtScale(float own_peaks[8], float scale) {
  BlockChoice block;
  block.scale = scale;
  block.own = Choose(own_peaks, block.scale);

  // Gain counts in eighths, and is capped so that the three sums fit one word.
  precise const float eighths = 8.0 * block.own.gain + 0.5;
  const int gain = int(min(eighths, 63.0));
  const Sums sums =
      SumOverBlock(uint(block.own.plane_count | block.own.sign_count << 11 | gain << 22));
  block.ballot = 0u;
  UNROLLED_FOR(i, 16) block.ballot |= ExchangedBy(i) != 0u ? 1u << i : 0u;
  block.planes = ivec2(uvec2(sums.before, sums.total) & 0x7FFu);
  block.signs = ivec2(uvec2(sums.before, sums.total) >> 11 & 0x7FFu);

  const int bits = 24 * bitCount(int(block.ballot)) + 8 * block.planes.y + block.signs.y;
  block.words = max(kHeaderWords + DivCeil(bits, 32), kEmptyBlockWords);
  const bool pays = float(sums.total >> 22) > 8.0 * float(kBlockOverheadBits) * kBitCost / 3.0;
  if (!pays && own_block >= arguments.required_blocks) block.words = 0;
  return block;
}

bool IsTrueForAnyBlock(bool condition) {
  Exchange(uint(condition));
  uint any = 0u;
  UNROLLED_FOR(i, kBlocksPerGroup) any |= exchanged[16 * i];
  return any != 0u;
}

// Buffers are padded to whole groups with empty blocks. Call in uniform control flow.
BlockChoice ChooseBlock(int index, int rung) {
  own_block = index;
  float own_peaks[8];
  UNROLLED_FOR(s, 8) own_peaks[s] = peaks[OwnSubblock(s)];
  float scale = BlockScale(own_peaks, rung);
  BlockChoice block;
  for (bool is_open = true; is_open;) {
    block = ChooseBlockAtScale(own_peaks, scale);
    const int excess = block.words - arguments.max_block_words;
    precise const float coarser = scale * (kLeastCoarsening + kCoarseningPerWord * float(excess));
    if (excess > 0) scale = RoundScaleUp(coarser);
    is_open = kLimitsBlockSize && IsTrueForAnyBlock(excess > 0);
  }
  return block;
}
