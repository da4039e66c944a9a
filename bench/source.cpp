#include "source.hpp"

#include <filesystem>
#include <fstream>

#include "framekiln/pyrowave.h"

namespace kiln::bench {

Source::Source(const std::string& path) {
  const uint64_t file_size = std::filesystem::file_size(path);
  std::ifstream file(path, std::ios::binary);
  const auto read = [&](uint64_t offset, size_t size) {
    if (offset + size > file_size) throw std::runtime_error("it is cut off");
    std::vector<uint8_t> bytes(size);
    file.seekg(static_cast<std::streamoff>(offset))
        .read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
    return bytes;
  };
  const std::vector<uint8_t> start = read(0, KILN_PWV1_HEADER_SIZE + 4);
  if (kiln_pwv1_read_header(start.data(), start.size(), &stream) == KILN_OK) {
    const uint8_t* size = &start[KILN_PWV1_HEADER_SIZE];
    frame = read(start.size(), size[0] | size[1] << 8 | size[2] << 16 | size_t{size[3]} << 24);
  } else {
    frame = read(0, size_t{start[0]} << 24 | start[1] << 16 | start[2] << 8 | start[3]);
    stream = Probe(KILN_CODEC_PRORES, frame);
  }
}

}  // namespace kiln::bench
