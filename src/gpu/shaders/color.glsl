// The includer declares `arguments`.

// One row of the colour matrix, applied to four pixels.
vec4 Mix(int row, vec4 first, vec4 second, vec4 third) {
  return first * arguments.color.matrix[4 * row] + second * arguments.color.matrix[4 * row + 1] +
         third * arguments.color.matrix[4 * row + 2] + arguments.color.matrix[4 * row + 3];
}

// Rounds here, ties to even, because some GPUs' own conversions round 127.5 down.
uvec4 ToCodes(vec4 samples, int depth) {
  return uvec4(roundEven(clamp(samples, 0.0, float((1 << depth) - 1))));
}

// Where red, green and blue lie in a pixel's word.
ivec3 RgbShifts(int depth) {
  return depth * (arguments.color.is_blue_first != 0 ? ivec3(2, 1, 0) : ivec3(0, 1, 2));
}
