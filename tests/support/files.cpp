#include "support/files.hpp"

#include <cstring>
#include <fstream>

#include "framekiln/pyrowave.h"
#include "model/require.hpp"

namespace kiln::test {

Buffer ReadFile(const std::filesystem::path& path) {
  Buffer bytes(std::filesystem::file_size(path));
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
  return bytes;
}

void WriteFile(const std::filesystem::path& path, std::span<const uint8_t> bytes) {
  std::ofstream(path, std::ios::binary)
      .write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
}

std::vector<Image> ReadY4m(const std::filesystem::path& path, kiln_pixel_format format, int width,
                           int height) {
  std::ifstream file(path, std::ios::binary);
  std::string line;
  model::Require(std::getline(file, line) && line.starts_with("YUV4MPEG2"), "not a Y4M file");
  std::vector<Image> frames;
  while (std::getline(file, line)) {
    Buffer& bytes = frames.emplace_back(format, width, height).bytes();
    file.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
    model::Require(file && line == "FRAME", "a Y4M frame is not whole");
  }
  return frames;
}

Pwv1File::Pwv1File(const std::filesystem::path& path) {
  const Buffer bytes = ReadFile(path);
  Check(kiln_pwv1_read_header(bytes.data(), bytes.size(), &stream));
  for (auto next = bytes.begin() + KILN_PWV1_HEADER_SIZE; next != bytes.end();) {
    uint32_t size = 0;
    std::memcpy(&size, &*next, sizeof size);
    model::Require(4 + size <= bytes.end() - next, "a PWV1 frame is not whole");
    frames.emplace_back(next + 4, next + 4 + size);
    next += 4 + size;
  }
}

}  // namespace kiln::test
