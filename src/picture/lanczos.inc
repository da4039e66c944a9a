// The scaler's filter, in the subset of C++ and GLSL that both understand.

KILN_CONSTANT int kLanczosLobes = 3;

// sinc(x) sinc(x / 3), for x from -3 to 3. With s for the sine of t = pi x / 3, that is
// (s / t)^2 (1 - 4 s^2 / 3). A series gives s / t, because libraries' sines differ in their last
// bits, and a GPU's has only 11.
KILN_FUNCTION float Lanczos(float x) {
  const float t_squared = x * x * 1.0966227F;
  float sinc = 1.0F;
  for (int k = 18; k > 0; k -= 2) sinc = 1.0F - sinc * t_squared * (1.0F / float(k * (k + 1)));
  return sinc * sinc * (1.0F - sinc * sinc * t_squared * (4.0F / 3.0F));
}

// Colours are weighted by their alpha, so that those of transparent pixels do not bleed into an
// edge. Dividing by the filtered alpha is unstable near zero, so below this share of opaque the
// result fades to the unweighted one.
KILN_CONSTANT float kFaintAlpha = 1.0F / 256.0F;
