#include "pwv1.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "framekiln/pyrowave.h"
#include "messages.hpp"

namespace kiln::cli {
namespace {

using Header = std::array<uint8_t, KILN_PWV1_HEADER_SIZE>;
using SizeField = std::array<uint8_t, 4>;

Header HeaderOf(const kiln_stream_info& stream) {
  Header header{};
  Check(kiln_pwv1_write_header(&stream, header.data(), header.size()));
  return header;
}

kiln_stream_info StreamOf(std::span<const uint8_t> header) {
  auto stream = Sized<kiln_stream_info>();
  Check(kiln_pwv1_read_header(header.data(), header.size(), &stream));
  return stream;
}

class Reader final : public CodedReader {
 public:
  explicit Reader(std::unique_ptr<File> file) : file_(std::move(file)) {
    Header header{};
    const size_t size = file_->Read(header);
    stream_ = About(file_->name(), [&] { return StreamOf({header.data(), size}); });
    container_ = stream_;
    clip_ = {.name = file_->name(), .container = "pwv1", .codec = "pyrowave"};
  }

  [[nodiscard]] std::optional<double> ShareRead() const override { return file_->ShareRead(); }

  std::optional<CodedFrame> Next() override {
    SizeField field{};
    const size_t field_bytes = file_->Read(field);
    if (field_bytes == 0) return std::nullopt;
    if (field_bytes < field.size()) {
      throw FileError(file_->name(), "is cut off in the size of frame {}", index_);
    }
    return ReadFrame(*file_, std::bit_cast<uint32_t>(field), index_++);
  }

 private:
  std::unique_ptr<File> file_;
  int64_t index_ = 0;
};

class Writer final : public CodedWriter {
 public:
  Writer(const std::string& path, const OverwriteRule& rule, const kiln_stream_info& stream)
      : output_(path, rule) {
    output_.file().Write(HeaderOf(stream));
  }

  void Write(CodedFrame frame, FrameTime /*time*/) override {
    output_.file().Write(std::bit_cast<SizeField>(static_cast<uint32_t>(frame.size())));
    output_.file().Write(frame);
  }

  void Finish() override { output_.Commit(); }

 private:
  OutputFile output_;
};

}  // namespace

bool IsPwv1(File& file) { return std::ranges::equal(file.Peek(4), std::string_view("PWV1")); }

std::unique_ptr<CodedReader> ReadPwv1(std::unique_ptr<File> file) {
  return std::make_unique<Reader>(std::move(file));
}

kiln_stream_info AsPwv1Stream(kiln_stream_info stream) {
  if (stream.bit_depth > 8) stream.bit_depth = stream.bit_depth > 10 ? 16 : 10;
  return StreamOf(HeaderOf(Sized(stream)));
}

std::unique_ptr<CodedWriter> WritePwv1(const std::string& path, const OverwriteRule& rule,
                                       const kiln_stream_info& stream) {
  return std::make_unique<Writer>(path, rule, stream);
}

}  // namespace kiln::cli
