#include "movie/frame_file.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "base/error.hpp"
#include "framekiln/pyrowave.h"
#include "movie/time.hpp"
#include "pyrowave/syntax/headers.hpp"

namespace kiln::movie {
namespace {

constexpr size_t kSizeBytes = 4;
constexpr size_t kProresPrefixBytes = 8;

struct Place {
  uint64_t offset;
  uint32_t size;
};

class FrameFileReader : public Reader {
 public:
  void FindFrames(uint64_t count) final {
    while (!has_ended_ && frames_.size() < count) {
      const std::optional<Place> next =
          FindFrame(frames_.empty() ? first_offset_ : frames_.back().offset + frames_.back().size);
      if (next) frames_.push_back(*next);
      has_ended_ = !next;
      labels_.info.frame_count = frames_.size() + (fault_.empty() ? 0 : 1);
      labels_.info.duration = static_cast<int64_t>(labels_.info.frame_count) * period_;
    }
  }

 protected:
  FrameFileReader(const Source& source, kiln_container container, const kiln_stream_info& stream,
                  uint64_t first_offset)
      : Reader(source), first_offset_(first_offset), period_(Rate::Of(stream).denominator) {
    labels_.info.container = container;
    labels_.info.ticks_per_second = Rate::Of(stream).numerator;
    labels_.info.video_track_count = 1;
    labels_.stream = labels_.declared = stream;
  }

  // The first frame from this offset on. Nothing at the end, or after a call of Fault.
  virtual std::optional<Place> FindFrame(uint64_t offset) = 0;

  // What follows the whole frames counts as one more, so that no reader passes over it in silence.
  std::nullopt_t Fault(const char* before_number, const char* after_number) {
    fault_ = Text(before_number, frames_.size(), after_number);
    return std::nullopt;
  }

 private:
  kiln_movie_packet FoundFrame(uint64_t index) final {
    if (index == frames_.size()) Fail(KILN_ERROR_CORRUPT, fault_);
    const Place& frame = frames_[static_cast<size_t>(index)];
    return {.size = frame.size,
            .offset = frame.offset,
            .time = {static_cast<int64_t>(index) * period_, period_},
            .stream = &labels_.stream};
  }

  uint64_t first_offset_;
  int64_t period_;
  std::deque<Place> frames_;
  bool has_ended_ = false;
  std::string fault_;
};

class Pwv1Reader final : public FrameFileReader {
 public:
  explicit Pwv1Reader(const Source& source)
      : FrameFileReader(source, KILN_CONTAINER_PWV1,
                        pyrowave::ReadFileHeader(source.Load(0, KILN_PWV1_HEADER_SIZE)),
                        KILN_PWV1_HEADER_SIZE) {}

 private:
  std::optional<Place> FindFrame(uint64_t offset) override {
    std::array<uint8_t, kSizeBytes> field{};
    const size_t count = source_.Read(offset, field);
    if (count == 0) return std::nullopt;
    if (count < kSizeBytes) return Fault("the file is cut off in the size of frame ", "");
    const auto size = LoadLittle<uint32_t>(field.data());
    // Without this, a tail of zeros would pass for millions of frames.
    if (size == 0) return Fault("frame ", " claims no bytes");
    return Place{offset + kSizeBytes, size};
  }
};

class BareProresReader final : public FrameFileReader {
 public:
  explicit BareProresReader(const Source& source)
      : FrameFileReader(source, KILN_CONTAINER_BARE_PRORES,
                        ProbeProres(source, 0, Source::kEndless), 0) {}

 private:
  // Frames that were cut from padded samples have zeros between them. Nothing at the end.
  [[nodiscard]] std::optional<uint64_t> SkipZeros(uint64_t offset) const {
    for (size_t step = kProresPrefixBytes;; step = std::min<size_t>(8 * step, 1 << 15)) {
      const std::vector<uint8_t> bytes = source_.Load(offset, step);
      const auto found = std::ranges::find_if(bytes, std::identity());
      if (found != bytes.end()) return offset + (found - bytes.begin());
      if (bytes.size() < step) return std::nullopt;
      offset += step;
    }
  }

  std::optional<Place> FindFrame(uint64_t offset) override {
    const std::optional<uint64_t> nonzero = SkipZeros(offset);
    if (!nonzero) return std::nullopt;
    // A frame's size may start with up to three zeros of its own.
    const uint64_t earliest = *nonzero - std::min<uint64_t>(*nonzero - offset, kSizeBytes - 1);
    const std::vector<uint8_t> bytes = source_.Load(earliest, kSizeBytes + kProresPrefixBytes);
    for (size_t at = 0; at <= *nonzero - earliest && at < bytes.size(); ++at) {
      if (!IsProresFrame(Bytes(bytes).subspan(at))) continue;
      const auto size = LoadBig<uint32_t>(&bytes[at]);
      if (size < kProresPrefixBytes) return Fault("frame ", " claims too few bytes");
      return Place{earliest + at, size};
    }
    if (bytes.size() < kProresPrefixBytes)
      return Fault("the file is cut off at the start of frame ", "");
    return Fault("the file has no frame where frame ", " should start");
  }
};

class FrameFileWriter final : public Writer {
 public:
  FrameFileWriter(Sink& sink, const Labels& labels) : sink_(sink), labels_(labels) {}

  void Write(Bytes frame, kiln_frame_time /*time*/) override {
    std::array<uint8_t, KILN_PWV1_HEADER_SIZE + kSizeBytes> header{};
    StoreLittle(&header[KILN_PWV1_HEADER_SIZE], static_cast<uint32_t>(frame.size()));
    Bytes prefix;
    if (labels_.info.container == KILN_CONTAINER_PWV1) {
      if (end_ == 0) pyrowave::WriteFileHeader(labels_.stream, header);
      prefix = Bytes(header).last(end_ == 0 ? header.size() : kSizeBytes);
    }
    sink_.Write(end_, prefix);
    sink_.Write(end_ + prefix.size(), frame);
    end_ += prefix.size() + frame.size();
  }

 private:
  Sink& sink_;
  const Labels& labels_;
  uint64_t end_ = 0;
};

}  // namespace

bool IsPwv1(Bytes start) {
  return start.size() >= 4 && std::ranges::equal(start.first(4), std::string_view("PWV1"));
}

bool IsProresFrame(Bytes start) {
  return start.size() >= kProresPrefixBytes &&
         std::ranges::equal(start.subspan(kSizeBytes, 4), std::string_view("icpf"));
}

std::unique_ptr<Reader> ReadPwv1(const Source& source) {
  return std::make_unique<Pwv1Reader>(source);
}

std::unique_ptr<Reader> ReadBareProres(const Source& source) {
  return std::make_unique<BareProresReader>(source);
}

std::unique_ptr<Writer> WriteFrameFile(Sink& sink, const Labels& labels) {
  return std::make_unique<FrameFileWriter>(sink, labels);
}

}  // namespace kiln::movie
