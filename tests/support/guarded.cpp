#include "support/guarded.hpp"

#include <algorithm>

#ifdef _WIN32
#include <windows.h>
#else
#include <sys/mman.h>
#endif

#include "model/require.hpp"

namespace kiln::test {
namespace {

// A multiple of every system's page.
constexpr size_t kGuardBytes = size_t{64} << 10;
constexpr uint8_t kUntouched = 0xA5;

// With a guard on either side of `size` bytes.
std::shared_ptr<uint8_t> MapPages(size_t size) {
  const size_t total = size + 2 * kGuardBytes;
#ifdef _WIN32
  auto* pages = static_cast<uint8_t*>(VirtualAlloc(nullptr, total, MEM_RESERVE, PAGE_NOACCESS));
  model::Require(VirtualAlloc(pages + kGuardBytes, size, MEM_COMMIT, PAGE_READWRITE), "no pages");
  return {pages, [](uint8_t* first) { VirtualFree(first, 0, MEM_RELEASE); }};
#else
  auto* pages =
      static_cast<uint8_t*>(mmap(nullptr, total, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0));
  model::Require(mprotect(pages + kGuardBytes, size, PROT_READ | PROT_WRITE) == 0, "no pages");
  return {pages, [total](uint8_t* first) { munmap(first, total); }};
#endif
}

}  // namespace

GuardedBytes::GuardedBytes(size_t size, Edge edge) {
  const size_t usable = (size / kGuardBytes + 1) * kGuardBytes;
  pages_ = MapPages(usable);
  span::operator=({pages_.get() + kGuardBytes + (edge == Edge::kEnd ? usable - size : 0), size});
}

GuardedBytes::GuardedBytes(std::span<const uint8_t> bytes, Edge edge)
    : GuardedBytes(bytes.size(), edge) {
  std::ranges::copy(bytes, begin());
}

GuardedPicture::GuardedPicture(const kiln_picture& shape, Placement placement,
                               GuardedBytes::Edge edge)
    : kiln_picture(Sized(shape)) {
  Check(kiln_picture_measure(this, &packed_size_));
  Buffer packed(packed_size_);
  Check(kiln_picture_attach(this, packed.data(), packed.size()));
  for (kiln_plane& plane : planes) {
    if (plane.data == nullptr) break;
    const ptrdiff_t row_bytes = plane.stride;
    const ptrdiff_t count = static_cast<ptrdiff_t>(plane.size) / row_bytes;
    const ptrdiff_t pitch = row_bytes + placement.row_gap;
    const GuardedBytes& bytes = memory_.emplace_back(count * pitch - placement.row_gap, edge);
    std::ranges::fill(bytes, kUntouched);
    plane = {bytes.data(), pitch, bytes.size()};
    if (placement.bottom_up) plane = {&bytes[(count - 1) * pitch], -pitch, bytes.size()};
    for (ptrdiff_t y = 0; y < count; ++y)
      rows_.emplace_back(static_cast<uint8_t*>(plane.data) + y * plane.stride, row_bytes);
  }
}

void GuardedPicture::Fill(std::span<const uint8_t> packed) {
  for (const std::span<uint8_t> row : rows_) {
    std::ranges::copy(packed.first(row.size()), row.begin());
    packed = packed.subspan(row.size());
  }
}

Buffer GuardedPicture::Packed() const {
  Buffer packed;
  for (const std::span<uint8_t> row : rows_) packed.insert(packed.end(), row.begin(), row.end());
  const auto touched = [](std::span<const uint8_t> bytes) {
    return std::ssize(bytes) - std::ranges::count(bytes, kUntouched);
  };
  ptrdiff_t in_gaps = -touched(packed);
  for (const GuardedBytes& bytes : memory_) in_gaps += touched(bytes);
  model::Require(in_gaps == 0, "a gap between rows was written");
  return packed;
}

}  // namespace kiln::test
