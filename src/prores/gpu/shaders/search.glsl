// What rate control knows so far.

layout(binding = kSearchBinding) buffer Search {
  SearchState search;
  uint string_sizes[];  // In bytes.
};

int SizeIndex(int rung, int slice, int component) {
  return 3 * (rung * tables.slice_count + slice) + component;
}
