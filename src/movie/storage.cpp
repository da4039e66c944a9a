#include "movie/storage.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace kiln::movie {

Source::Source(const char* path, const kiln_movie_options& options)
    : options_(options), size_(std::min(options.size, kEndless)) {
  RequireArgument(
      int{path != nullptr} + int{options.data != nullptr} + int{options.read != nullptr} == 1,
      "a movie needs one of a path, data and a function that reads");
  if (path != nullptr) size_ = std::min(file_.emplace(path, File::Access::kRead).Size(), kEndless);
  if (options.read != nullptr && size_ == 0) size_ = kEndless;
}

size_t Source::Read(uint64_t offset, MutableBytes to) const {
  if (offset >= size_ || to.empty()) return 0;
  to = to.first(static_cast<size_t>(std::min<uint64_t>(to.size(), size_ - offset)));
  if (file_) return file_->Read(offset, to);
  if (options_.data != nullptr) {
    std::copy_n(static_cast<const uint8_t*>(options_.data) + offset, to.size(), to.data());
    return to.size();
  }
  size_t count = 0;
  const kiln_status status = options_.read(options_.opaque, offset, to.data(), to.size(), &count);
  if (status != KILN_OK)
    Fail(status, "the source did not give the ", to.size(), " bytes at offset ", offset);
  return std::min(count, to.size());
}

std::vector<uint8_t> Source::Load(uint64_t offset, size_t size) const {
  std::vector<uint8_t> bytes(
      static_cast<size_t>(std::min<uint64_t>(size, size_ - std::min(offset, size_))));
  bytes.resize(Read(offset, bytes));
  return bytes;
}

Sink::Sink(const char* path, const kiln_recorder_options& options) : options_(options) {
  RequireArgument(path == nullptr || options.write == nullptr,
                  "a recorder takes a path or a function that writes, not both");
  if (path != nullptr)
    file_.emplace(path, options.replace != 0 ? File::Access::kReplace : File::Access::kCreate);
}

void Sink::Write(uint64_t offset, Bytes bytes) {
  if (bytes.empty()) return;
  if (file_) {
    file_->Write(offset, bytes);
  } else if (options_.write == nullptr) {
    const auto start = static_cast<size_t>(offset);
    memory_.resize(std::max(memory_.size(), start + bytes.size()));
    std::ranges::copy(bytes, &memory_[start]);
  } else if (const kiln_status status =
                 options_.write(options_.opaque, offset, bytes.data(), bytes.size());
             status != KILN_OK) {
    Fail(status, "the sink did not take the ", bytes.size(), " bytes at offset ", offset);
  }
}

void Sink::Close() {
  if (file_) file_->Close();
}

}  // namespace kiln::movie
