// Each allocation of a whole job fails in turn.

#include "framekiln/pyrowave.hpp"
#include "support/allocations.hpp"
#include "support/backends.hpp"
#include "support/coding.hpp"

namespace kiln::test {
namespace {

// Its steps allocate only in the library and its C++ layer, and each is tried again if that fails.
class Job {
 public:
  explicit Job(kiln_codec codec)
      : stream_(Sized<kiln_stream_info>({.codec = codec, .width = 48, .height = 272})) {
    if (codec == KILN_CODEC_PRORES) stream_.alpha_depth = 8;
  }

  // Returns how many steps failed.
  int Run(HeapFailure& heap) {
    heap_ = &heap;
    failures_ = 0;
    const Context context = Retried([&] { return Context({.threads = 3}); });
    Encoder encoder =
        Retried([&] { return Encoder(context, stream_, {.effort = KILN_EFFORT_BEST}); });
    Decoder decoder = Retried([&] { return Decoder(context, stream_); });
    Picture picture = Retried([&] { return Picture(context, KILN_FORMAT_YUV444P, 48, 272); });
    std::span<const uint8_t> frame = Retried(
        [&] { return encoder.Encode(source_, buffer_, {.budget = 3000, .has_sequence = 1}); });
    Retried([&] {
      Check(kiln_verify(context.get(), &stream_, frame.data(), frame.size(), nullptr, nullptr));
    });
    Retried([&] { decoder.Decode(frame, picture); });
    if (stream_.codec == KILN_CODEC_PYROWAVE) {
      SendWithLoss(context, frame, decoder, picture);
    } else {
      Retried([&] {
        std::ignore = decoder.DecodeDespiteDamage(frame.first(frame.size() - 9), picture);
      });
    }
    Retried([&] { Check(kiln_picture_convert(context.get(), &picture, &result_)); });
    return failures_;
  }

  [[nodiscard]] Buffer& result() { return result_.bytes(); }

 private:
  void SendWithLoss(const Context& context, std::span<const uint8_t> frame, Decoder& decoder,
                    Picture& picture) {
    double errors[3];
    Retried([&] {
      Check(kiln_pyrowave_weighted_error(context.get(), &stream_, &source_, frame.data(),
                                         frame.size(), errors));
    });
    Packetiser packetiser = Retried([&] { return Packetiser(context, stream_, 300); });
    Assembler assembler = Retried([&] { return Assembler(context, stream_, {.conceal = 1}); });
    const kiln_packets sent = Retried([&] { return packetiser.Split(frame); });
    for (const uint32_t number : {0, 1}) {
      for (const kiln_packet& packet : std::span(sent.packets, sent.count - number))
        Retried([&] { assembler.Push({packet.data, packet.size}, number); });
      const kiln_reception taken = Retried([&] { return assembler.Take(0); });
      Retried([&] { decoder.Decode({taken.data, taken.size}, picture); });
    }
  }

  template <class Step>
  std::invoke_result_t<Step> Retried(Step step) {
    try {
      return step();
    } catch (const Error& error) {
      if (error.status() != KILN_ERROR_OUT_OF_MEMORY) throw;
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
    }
    ++failures_;
    heap_->Relent();
    return step();
  }

  kiln_stream_info stream_;
  Image source_ = MakeImage(KILN_FORMAT_RGBA, 48, 272);
  Image result_{KILN_FORMAT_RGBA, 48, 272};
  Buffer buffer_ = Buffer(100'000);
  HeapFailure* heap_ = nullptr;
  int failures_ = 0;
};

class OutOfMemory : public testing::TestWithParam<kiln_codec> {};
INSTANTIATE_TEST_SUITE_P(, OutOfMemory, testing::Values(KILN_CODEC_PYROWAVE, KILN_CODEC_PRORES));

TEST_P(OutOfMemory, IsAnErrorThatLeaksNothingAndCanBeRetried) {
  Job job(GetParam());
  {
    HeapFailure never(0, 0);
    ASSERT_EQ(job.Run(never), 0);
  }
  const Buffer expected = job.result();
  // Reporting one failure may meet the next.
  for (const int64_t refused : {1, 1'000'000}) {
    int64_t granted = 0;
    for (bool has_struck = true; has_struck; ++granted) {
      std::ranges::fill(job.result(), 0);
      const int64_t live = LiveAllocations();
      int failures = 0;
      {
        HeapFailure heap(granted, refused);
        failures = job.Run(heap);
        has_struck = heap.has_struck();
      }
      ASSERT_EQ(LiveAllocations(), live) << "allocation " << granted;
      ASSERT_EQ(failures, has_struck ? 1 : 0) << "allocation " << granted;
      ASSERT_TRUE(job.result() == expected) << "allocation " << granted;
    }
    EXPECT_GT(granted, 50);
  }
}

}  // namespace
}  // namespace kiln::test
