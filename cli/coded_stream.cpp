#include "coded_stream.hpp"

#include <algorithm>

#include "messages.hpp"
#include "size_limits.hpp"

namespace kiln::cli {

CodedFrame CodedReader::ReadFrame(File& file, size_t size, int64_t index) {
  CheckFrameSize(file.name(), index, size, SizeOf(stream_));
  for (size_t arrived = 0; arrived < size;) {
    const size_t end = std::min(size, std::max({frame_.size(), 2 * arrived, size_t{1} << 20}));
    frame_.resize(std::max(frame_.size(), end));
    arrived += file.Read(std::span(frame_).subspan(arrived, end - arrived));
    if (arrived < end) {
      throw FileError(file.name(), "is cut off {} bytes into frame {}, which has {}", arrived,
                      index, size);
    }
  }
  return {frame_.data(), size};
}

}  // namespace kiln::cli
