#include "fuzz/choices.hpp"

#include <map>

namespace kiln::test {

const Context& Choices::AnyContext() {
  // Larger pictures would slow a fuzzer down, and take no new paths.
  constexpr uint64_t kMaxPixels = 1 << 17;
  static const std::vector<std::string> kNames = InstructionSets();
  static std::map<std::pair<size_t, uint32_t>, Context> contexts;
  // The last one emulates vectors, which is slow, so it gets few turns.
  const size_t turn = Below(256);
  const size_t name =
      turn >= 248 ? kNames.size() - 1 : turn % std::max<size_t>(kNames.size() - 1, 1);
  const uint32_t threads = Among<uint32_t>({1, 1, 1, 2, 3, 7});
  const kiln_context_options options{
      .threads = threads, .max_pixels = kMaxPixels, .instruction_set = kNames[name].c_str()};
  return contexts.try_emplace({name, threads}, options).first->second;
}

kiln_pixel_format Choices::AnyFormat() {
  const uint32_t layout = KILN_LAYOUT_YUV420 + Below(KILN_LAYOUT_RGB10A2);
  const uint32_t depth = 8 + Below(9);
  if (layout == KILN_LAYOUT_UYVY) return KILN_FORMAT_UYVY;
  if (layout == KILN_LAYOUT_V210 || layout == KILN_LAYOUT_RGB10A2) return KILN_FORMAT(layout, 10);
  return KILN_FORMAT(layout, layout < KILN_LAYOUT_RGB ? depth : 8 + depth % 2 * 8);
}

GuardedPicture Choices::AnyPlacement(const kiln_picture& shape) {
  const Placement placement{Among({0, 0, 1, 3, 64}), Flag()};
  return {shape, placement, AnyEdge()};
}

}  // namespace kiln::test
