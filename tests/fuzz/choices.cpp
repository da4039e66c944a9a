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
  static const std::vector<kiln_pixel_format> kFormats = PixelFormats();
  // Layouts are all as likely, however many depths they have.
  const uint32_t layout = KILN_LAYOUT_YUV420 + Below(kFormats.back() >> 8);
  const auto depths = std::ranges::equal_range(
      kFormats, layout, {}, [](kiln_pixel_format format) { return format >> 8; });
  return depths[Below(256) % std::ssize(depths)];
}

kiln_rectangle Choices::AnyCrop(uint32_t width, uint32_t height) {
  const uint32_t x = UpTo(width - 1);
  const uint32_t y = UpTo(height - 1);
  const uint32_t columns = width - x - UpTo(width - x - 1);
  return {x, y, columns, height - y - UpTo(height - y - 1)};
}

GuardedPicture Choices::AnyPlacement(const kiln_picture& shape) {
  const Placement placement{Among({0, 0, 1, 3, 64}), Flag()};
  return {shape, placement, AnyEdge()};
}

}  // namespace kiln::test
