#include <deque>

#include "../cli/support/timing.hpp"
#include "contender.hpp"
#include "images.hpp"

namespace kiln::bench {
namespace {

class QueuedDecoder final : public Contender {
 public:
  QueuedDecoder(const Context& context, const kiln_stream_info& stream, int frames)
      : context_(context), stream_(stream), decoder_(context, stream), frames_(frames) {}

  void UseImages(kiln_pixel_format format, std::span<const uint8_t> frame) override {
    pictures_.clear();
    while (!frame.empty() && pictures_.size() < KILN_VULKAN_FRAMES_IN_FLIGHT)
      pictures_.emplace_back(context_, stream_, format, frame);
  }

  void Decode(std::span<const uint8_t> frame, kiln_picture& /*picture*/) override {
    const auto work = Sized<kiln_vulkan_work>({.keeps_frame = 1, .is_independent = 1});
    const cli::Stopwatch stopwatch;
    for (int i = 0; i < frames_; ++i) {
      Check(kiln_vulkan_decode(decoder_.get(), frame.data(), frame.size(),
                               &pictures_[i % pictures_.size()], &work));
    }
    Check(kiln_vulkan_decode_finish(decoder_.get()));
    microseconds_ = stopwatch.microseconds() / frames_;
  }

  [[nodiscard]] std::optional<double> OwnMicroseconds() const override { return microseconds_; }

 private:
  Context context_;
  kiln_stream_info stream_;
  std::deque<Images> pictures_;
  Decoder decoder_;
  int frames_;
  double microseconds_ = 0;
};

}  // namespace

std::unique_ptr<Contender> DecodeInFlight(const Context& context, const kiln_stream_info& stream,
                                          int frames) {
  return std::make_unique<QueuedDecoder>(context, stream, frames);
}

}  // namespace kiln::bench
