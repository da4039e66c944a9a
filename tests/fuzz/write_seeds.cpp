// Writes a folder of first inputs for each fuzzer.

#include <functional>
#include <map>

#include "fuzz/targets.hpp"
#include "support/files.hpp"

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape)
  using namespace kiln::test;            // NOLINT(google-build-using-namespace)
  if (count != 2) return 2;
  const auto frame_of = [](uint32_t seed) {
    return FrameSeed(seed % 2 == 0 ? KILN_CODEC_PRORES : KILN_CODEC_PYROWAVE, seed);
  };
  const std::map<std::string, std::function<Buffer(uint32_t)>> makers{
      {"Assembler", PacketsSeed},
      {"MovieReader", MovieSeed},
      {"ProresDecoder", std::bind_front(FrameSeed, KILN_CODEC_PRORES)},
      {"ProresEncoder", EncoderSeed},
      {"PyrowaveDecoder", std::bind_front(FrameSeed, KILN_CODEC_PYROWAVE)},
      {"PyrowaveEncoder", EncoderSeed},
      {"Verifier", frame_of}};
  for (const auto& [name, make] : makers) {
    const std::filesystem::path folder = std::filesystem::path(arguments[1]) / name;
    std::filesystem::create_directories(folder);
    for (uint32_t seed = 0; seed < 40; ++seed) {
      const Buffer input = make(seed);
      if (input.size() <= 8192) WriteFile(folder / ("seed-" + std::to_string(seed)), input);
    }
  }
}
