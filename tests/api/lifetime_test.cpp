// Objects that outlive their context, or their process.

#include <sys/wait.h>
#include <unistd.h>

#include <optional>

#include "api/streams.hpp"
#include "support/backends.hpp"
#include "support/coding.hpp"
#include "vulkan/host_memory.hpp"

namespace kiln::test {
namespace {

using Lifetime = testing::TestWithParam<std::string>;
KILN_TEST_ON(MainBackends(), Lifetime);

TEST_P(Lifetime, AForkedChildDestroysWhatItInheritedAndMakesItsOwn) {
  const Image image = MakeImage(KILN_FORMAT_YUV420P, 640, 360);
  const kiln_stream_info stream = PyrowaveStreamOf(image);
  const Buffer expected = Encode(ContextFor(InstructionSets().front()), stream, image, 9000);
  std::optional context = ContextFor(GetParam());
  std::optional<api::Encoder> encoder(std::in_place, *context, stream);
  std::optional<Picture> picture(std::in_place, *context, image.format, 640, 360);
  const Buffer frame = Encode(*encoder, image, 9000);

  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    const bool inherited_works =
        GetParam() == kVulkan || Encode(*context, stream, image, 9000) == expected;
    encoder.reset();
    picture.reset();
    context.reset();
    const bool own_works = Encode(Context({.threads = 1}), stream, image, 9000) == expected;
    _exit(inherited_works && own_works ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(Encode(*context, stream, image, 9000), frame);
}

// A software driver imports by address, so only the library's own list can show a stale import.
TEST(VulkanMemory, WhatWasRegisteredIsForgottenWithItsContext) {
  Buffer memory(1 << 16);
  std::optional context = ContextFor(kVulkan);
  const api::Decoder decoder(*context, PyrowaveStream(64, 64));
  Check(kiln_memory_register(context->get(), memory.data(), memory.size()));
  const vulkan::HostMemory& imports = decoder.get()->resources->gpu()->host_memory();
  EXPECT_TRUE(imports.Find(memory));
  context.reset();
  EXPECT_FALSE(imports.Find(memory));
}

}  // namespace
}  // namespace kiln::test
