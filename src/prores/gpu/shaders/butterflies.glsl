// The transform of one line, as in cpu/dct.cpp: the factorisation of Arai, Agui and Nakajima, which
// leaves a factor for each frequency to DctPlan. c(k) stands for cos(k pi / 16).

const float kC4 = 0.707106781;
const float kC6 = 0.382683432;
const float kC2 = 0.923879533;

void InverseOf8(inout float f[8]) {
  const float sum04 = f[0] + f[4];
  const float difference04 = f[0] - f[4];
  const float sum26 = f[2] + f[6];
  const float turned26 = (f[2] - f[6]) * (2.0 * kC4) - sum26;
  const vec4 even =
      vec4(sum04 + sum26, difference04 + turned26, difference04 - turned26, sum04 - sum26);

  const float sum53 = f[5] + f[3];
  const float difference53 = f[5] - f[3];
  const float sum17 = f[1] + f[7];
  const float difference17 = f[1] - f[7];
  const float both = (difference53 + difference17) * (2.0 * kC2);
  vec4 odd;
  odd[0] = sum17 + sum53;
  odd[1] = both - difference53 * (2.0 * (kC2 + kC6)) - odd[0];
  odd[2] = (sum17 - sum53) * (2.0 * kC4) - odd[1];
  odd[3] = both - difference17 * (2.0 * (kC2 - kC6)) - odd[2];
  UNROLLED_FOR(i, 4) {
    f[i] = even[i] + odd[i];
    f[7 - i] = even[i] - odd[i];
  }
}

// From the lowest `side` frequencies to as many samples, each the mean of those that it merges.
void Inverse(inout float f[8], int side) {
  if (side == 8) InverseOf8(f);
  if (side == 4) {
    const vec2 even = f[0] + vec2(kC4, -kC4) * f[2];
    const vec2 odd = f[1] * vec2(kC2, kC6) + f[3] * vec2(kC6, -kC2);
    UNROLLED_FOR(i, 2) {
      f[i] = even[i] + odd[i];
      f[3 - i] = even[i] - odd[i];
    }
  }
  if (side == 2) {
    const float odd = f[1] * (kC2 * kC4);
    f[1] = f[0] - odd;
    f[0] += odd;
  }
}

void Forward(inout float x[8]) {
  const vec4 sums = vec4(x[0] + x[7], x[1] + x[6], x[2] + x[5], x[3] + x[4]);
  const vec4 steps = vec4(x[0] - x[7], x[1] - x[6], x[2] - x[5], x[3] - x[4]);
  const float outer_step = sums[0] - sums[3];
  const float turned = (sums[1] - sums[2] + outer_step) * kC4;
  x[0] = (sums[0] + sums[3]) + (sums[1] + sums[2]);
  x[4] = (sums[0] + sums[3]) - (sums[1] + sums[2]);
  x[2] = outer_step + turned;
  x[6] = outer_step - turned;

  const float low = steps[3] + steps[2];
  const float middle = (steps[2] + steps[1]) * kC4;
  const float high = steps[1] + steps[0];
  const float both = (low - high) * kC6;
  const float turned_low = low * (kC2 - kC6) + both;
  const float turned_high = high * (kC2 + kC6) + both;
  x[1] = steps[0] + middle + turned_high;
  x[7] = steps[0] + middle - turned_high;
  x[3] = steps[0] - middle - turned_low;
  x[5] = steps[0] - middle + turned_low;
}
