#include <algorithm>
#include <random>

#include "framekiln/pyrowave.hpp"
#include "fuzz/packetiser_options.hpp"
#include "fuzz/targets.hpp"
#include "support/coding.hpp"

namespace kiln::test {
namespace {

Buffer RandomBytes(size_t size, uint32_t seed) {
  Buffer bytes(size);
  std::ranges::generate(bytes, std::mt19937(seed));
  return bytes;
}

void Append(Buffer& to, Input bytes) { to.insert(to.end(), bytes.begin(), bytes.end()); }

void AppendNumber(Buffer& to, size_t number, int bytes) {
  for (int i = 0; i < bytes; ++i) to.push_back(number >> 8 * i & 0xFF);
}

}  // namespace

Buffer EncoderSeed(uint32_t seed) { return RandomBytes(160, seed); }

Buffer FrameSeed(kiln_codec codec, uint32_t seed) {
  Buffer input =
      (codec == KILN_CODEC_PRORES ? FuzzProresEncoder : FuzzPyrowaveEncoder)(EncoderSeed(seed))
          .frame;
  Append(input, RandomBytes(kChoiceBytes, seed));
  return input;
}

Buffer PacketsSeed(uint32_t seed) {
  std::mt19937 random(seed);
  const Context context({.threads = 1});
  const Image image = MakeImage(KILN_FORMAT_YUV420P, 160, 96, Content::kScene, seed);
  Encoder encoder(context, PyrowaveStreamOf(image));
  Packetiser packetiser(context, PyrowaveStreamOf(image), 64 + 4 * (random() % 75));
  packetiser.Configure(PacketiserOptionsAt(seed));
  Buffer input;
  for (int frame = 0; frame < 3; ++frame) {
    const kiln_packets sent = packetiser.Split(Encode(encoder, image, 500 + random() % 1500));
    for (uint32_t i = 0; i < sent.count; ++i) {
      const bool is_last = i + 1 == sent.count;
      if (i > 0 && !is_last && random() % 8 == 0) continue;
      AppendNumber(input, sent.packets[i].size, 2);
      input.push_back((i == 0 ? 4 : 0) | (is_last ? 1 : 0));
      Append(input, {sent.packets[i].data, sent.packets[i].size});
    }
  }
  Append(input, RandomBytes(kChoiceBytes, seed));
  return input;
}

}  // namespace kiln::test
