// Writes to the views of a picture's images.

layout(binding = kStorageViewsBinding) uniform writeonly image2D views[kViewCount];

// Indexing views by a variable would need a feature of the device.
void StoreInView(int plane, ivec2 position, vec4 texel) {
  if (plane == 0) imageStore(views[0], position, texel);
  if (plane == 1) imageStore(views[1], position, texel);
  if (plane == 2) imageStore(views[2], position, texel);
  if (plane == 3) imageStore(views[3], position, texel);
}

void StoreTexel(int plane, ivec2 position, uvec4 codes, float max_code) {
  // A quarter of a code more gives the right one even on GPUs that round down.
  StoreInView(plane, position, (vec4(codes) + 0.25) / max_code);
}
