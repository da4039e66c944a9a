// What must hold for any bytes. libFuzzer searches for bytes that break it, and the property tests
// try seeded ones. Each throws if it is broken.
#pragma once

#include <cstdint>
#include <span>

#include "support/image.hpp"

namespace kiln::test {

using Input = std::span<const uint8_t>;

// A frame, then this many bytes that choose how to handle it.
inline constexpr size_t kChoiceBytes = 24;
void FuzzProresDecoder(Input input);
void FuzzPyrowaveDecoder(Input input);
void FuzzVerifier(Input input);
// Packets, each behind its size in two bytes and a byte that tells what to do next, then choices.
void FuzzAssembler(Input input);
// A whole file: QuickTime, PWV1 or bare frames.
void FuzzMovieReader(Input input);

struct Encoded {
  kiln_stream_info stream;
  Buffer frame;
};

// All bytes choose a picture and settings, the same ones on every machine.
Encoded FuzzProresEncoder(Input input);
Encoded FuzzPyrowaveEncoder(Input input);

// Inputs from our own encoders, by way of the two above.
Buffer EncoderSeed(uint32_t seed);
Buffer FrameSeed(kiln_codec codec, uint32_t seed);
Buffer PacketsSeed(uint32_t seed);
Buffer MovieSeed(uint32_t seed);

}  // namespace kiln::test
