#pragma once

#include <cstdlib>
#include <filesystem>
#include <span>
#include <vector>

#include "support/image.hpp"

namespace kiln::test {

Buffer ReadFile(const std::filesystem::path& path);
void WriteFile(const std::filesystem::path& path, std::span<const uint8_t> bytes);

// The frames of a Y4M file whose format and size are known.
std::vector<Image> ReadY4m(const std::filesystem::path& path, kiln_pixel_format format, int width,
                           int height);

struct Pwv1File {
  explicit Pwv1File(const std::filesystem::path& path);

  kiln_stream_info stream = Sized<kiln_stream_info>();
  std::vector<Buffer> frames;
};

// Streams from other encoders, which lie beside the repository.
inline std::filesystem::path Vectors() { return KILN_VECTORS_DIR; }

#define KILN_REQUIRE_VECTORS()                                                     \
  if (!std::filesystem::exists(kiln::test::Vectors())) {                           \
    ASSERT_EQ(std::getenv("CI"), nullptr) << "CI needs " << kiln::test::Vectors(); \
    GTEST_SKIP() << kiln::test::Vectors() << " is absent";                         \
  }

}  // namespace kiln::test
