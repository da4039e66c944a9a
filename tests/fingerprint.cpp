// Prints a hash of each of many frames from both encoders. Every build must print the same.

#include <cstdio>

#include "fuzz/targets.hpp"

int main() {  // NOLINT(bugprone-exception-escape)
  for (uint32_t seed = 0; seed < 200; ++seed) {
    for (const kiln_codec codec : {KILN_CODEC_PRORES, KILN_CODEC_PYROWAVE}) {
      uint32_t hash = 2166136261;
      for (const uint8_t byte : kiln::test::FrameSeed(codec, seed)) hash = (hash ^ byte) * 16777619;
      std::printf("seed %u, codec %d: %08x\n", seed, int{codec}, hash);
    }
  }
}
