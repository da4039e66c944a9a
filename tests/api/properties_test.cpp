// The fuzzers' properties on seeded inputs: any size, format, stride, budget and number of threads,
// with the caller's memory against guard pages.

#include <random>

#include "fuzz/targets.hpp"

namespace kiln::test {
namespace {

constexpr uint32_t kSeeds = 300;

template <class Check>
void ForEachSeed(Check check) {
  for (uint32_t seed = 0; seed < kSeeds; ++seed) ASSERT_NO_THROW(check(seed)) << "seed " << seed;
}

Buffer Spoiled(Buffer input, std::mt19937& random) {
  for (uint32_t count = random() % 8; count > 0; --count) {
    // Headers come first, and have most to get wrong.
    const size_t reach = random() % 2 == 0 ? input.size() : std::min<size_t>(input.size(), 200);
    input[random() % reach] = random() & 0xFF;
  }
  const size_t data_bytes = input.size() - kChoiceBytes;
  if (random() % 4 == 0)
    input.erase(input.begin() + random() % data_bytes, input.begin() + data_bytes);
  return input;
}

void CheckCodec(kiln_codec codec, void (*decode)(Input)) {
  ForEachSeed([&](uint32_t seed) {
    std::mt19937 random(seed);
    const Buffer input = Spoiled(FrameSeed(codec, seed), random);
    decode(input);
    FuzzVerifier(input);
  });
}

TEST(Properties, ProresEncodesAnyPictureAndSurvivesItsFrameSpoiled) {
  CheckCodec(KILN_CODEC_PRORES, FuzzProresDecoder);
}

TEST(Properties, PyrowaveEncodesAnyPictureAndSurvivesItsFrameSpoiled) {
  CheckCodec(KILN_CODEC_PYROWAVE, FuzzPyrowaveDecoder);
}

TEST(Properties, TheMovieReaderSurvivesSpoiledIndexes) {
  ForEachSeed([](uint32_t seed) {
    std::mt19937 random(seed);
    Buffer file = MovieSeed(seed);
    FuzzMovieReader(file);
    // A finished movie's index comes last.
    std::ranges::reverse(file);
    for (int i = 0; i < 8; ++i)
      file[random() % std::min<size_t>(file.size(), 2500)] = random() & 0xFF;
    std::ranges::reverse(file);
    FuzzMovieReader(file);
  });
}

TEST(Properties, TheAssemblerSurvivesSpoiledPackets) {
  ForEachSeed([](uint32_t seed) {
    std::mt19937 random(seed);
    FuzzAssembler(Spoiled(PacketsSeed(seed), random));
  });
}

}  // namespace
}  // namespace kiln::test
