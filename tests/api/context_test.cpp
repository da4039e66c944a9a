#ifndef _WIN32
#include <dlfcn.h>
#endif

#include <future>
#include <thread>

#include "support/backends.hpp"
#include "support/coding.hpp"

namespace kiln::test {
namespace {

TEST(Context, DescribesItself) {
  const kiln_context_info info = Context({.threads = 5}).Describe();
  EXPECT_EQ(info.threads, 5);
  EXPECT_EQ(info.instruction_set, InstructionSets().front());
  EXPECT_EQ(info.gpu_name, nullptr);
  EXPECT_EQ(kiln_version(), KILN_VERSION);
}

TEST(Context, AnInstructionSetThatIsAskedForNeverFallsBack) {
  EXPECT_THAT([] { Context({.instruction_set = "Z80"}); },
              FailsWith(KILN_ERROR_UNSUPPORTED, "Z80"));
}

TEST(Context, AVulkanDeviceThatIsAskedForNeverFallsBack) {
  EXPECT_THAT([] { Context({.backend = KILN_BACKEND_VULKAN, .gpu_id = 99}); },
              FailsWith(KILN_ERROR_NO_GPU, "no such"));
}

TEST(Context, AutoNeverPicksASoftwareVulkanDeviceAndSaysWhy) {
  const std::vector<kiln_gpu_info> gpus = Gpus();
  const auto software = std::ranges::find(gpus, 1, &kiln_gpu_info::is_software);
  ASSERT_NE(software, gpus.end()) << "the tests need lavapipe";
  std::string log;
  const Context context(
      {.backend = KILN_BACKEND_AUTO,
       .gpu_id = software->id,
       .log = [](void* to, const char* message) { *static_cast<std::string*>(to) += message; },
       .opaque = &log});
  EXPECT_EQ(context.Describe().gpu_name, nullptr);
  EXPECT_THAT(log, testing::HasSubstr("software device"));
}

#ifndef _WIN32
TEST(Context, VulkanRunsUnderTheValidationLayer) {
  if (std::getenv("VK_INSTANCE_LAYERS") == nullptr)
    GTEST_SKIP() << "the test presets turn the layer on";
  const Context context = ContextFor(kVulkan);
  EXPECT_NE(dlopen("libVkLayer_khronos_validation.so", RTLD_NOW | RTLD_NOLOAD), nullptr);
}
#endif

TEST(Context, UsesTheHostsThreads) {
  int calls = 0;
  const auto in_reverse = [](void* counter, uint32_t count, void (*task)(void*, uint32_t),
                             void* data) {
    ++*static_cast<int*>(counter);
    std::vector<std::jthread> threads;
    while (count > 0) threads.emplace_back(task, data, --count);
  };
  const Context hosted({.threads = 4, .parallel_for = in_reverse, .opaque = &calls});
  const Image image = MakeImage(KILN_FORMAT_YUV420P, 256, 640);
  const kiln_stream_info stream = PyrowaveStreamOf(image);
  const Buffer frame = Encode(hosted, stream, image, 20'000);
  EXPECT_EQ(frame, Encode(Context(), stream, image, 20'000));
  EXPECT_EQ(Decode(hosted, stream, frame).bytes(), Decode(Context(), stream, frame).bytes());
  EXPECT_GT(calls, 0);
}

using SharedContext = BackendTest;
KILN_TEST_ON(MainBackends(), SharedContext);

TEST_P(SharedContext, ServesCodecsOnSeveralThreads) {
  const auto round_trips = [&](uint32_t seed) {
    const Image image = MakeImage(KILN_FORMAT_YUV420P, 160, 288, Content::kScene, seed);
    Encoder encoder(context_, PyrowaveStreamOf(image));
    Decoder decoder(context_, PyrowaveStreamOf(image));
    Image decoded(image.format, 160, 288);
    for (int i = 0; i < 8; ++i) decoder.Decode(Encode(encoder, image, 9000), decoded);
    return decoded.bytes();
  };
  std::vector<std::future<Buffer>> results;
  results.reserve(4);
  for (uint32_t seed = 0; seed < 4; ++seed)
    results.push_back(std::async(std::launch::async, round_trips, seed));
  for (uint32_t seed = 0; seed < 4; ++seed) EXPECT_EQ(results[seed].get(), round_trips(seed));
}

TEST_P(SharedContext, MayEndBeforeItsCodecs) {
  const Image image = MakeImage(KILN_FORMAT_YUV420P, 64, 64);
  Encoder orphan(ContextFor(GetParam()), PyrowaveStreamOf(image));
  EXPECT_EQ(Encode(orphan, image, 2000), Encode(context_, PyrowaveStreamOf(image), image, 2000));
}

TEST_P(SharedContext, ItsOwnAndRegisteredMemoryGiveTheSameResults) {
  for (const Placement placement : {Placement{}, Placement{5, true}}) {
    Image image = MakeImage(KILN_FORMAT_YUV420P, 204, 100, Content::kScene, 1, placement);
    const kiln_stream_info stream = PyrowaveStreamOf(image);
    const Buffer frame = Encode(context_, stream, image, 5000);
    const Image expected = Decode(context_, stream, frame, 0, placement);

    Check(kiln_memory_register(context_.get(), image.bytes().data(), image.bytes().size()));
    EXPECT_EQ(Encode(context_, stream, image, 5000), frame);
    Decoder(context_, stream).Decode(frame, image);
    kiln_memory_release(context_.get(), image.bytes().data());
    EXPECT_EQ(image.bytes(), expected.bytes());

    Picture allocated(context_, image.format, image.width, image.height);
    Decoder(context_, stream).Decode(frame, allocated);
    EXPECT_TRUE(std::ranges::equal(allocated.bytes(), Decode(context_, stream, frame).bytes()));
  }
}

TEST(Timings, NameTheStagesOfTheLastFrameOnVulkan) {
  const Image image = MakeImage(KILN_FORMAT_YUV420P, 64, 64);
  Encoder encoder(Context({.backend = KILN_BACKEND_VULKAN, .time_gpu = 1}),
                  PyrowaveStreamOf(image));
  EXPECT_EQ(encoder.Timings().stage_count, 0);
  Encode(encoder, image);
  const kiln_timings timings = encoder.Timings();
  std::vector<std::string> on_gpu;
  for (const kiln_stage_time& stage : std::span(timings.stages, timings.stage_count)) {
    if (stage.on_gpu != 0) on_gpu.emplace_back(stage.name);
  }
  EXPECT_THAT(on_gpu, testing::ElementsAre("upload", "transform", "rate control", "pack"));
}

}  // namespace
}  // namespace kiln::test
