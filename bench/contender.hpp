#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "framekiln/framekiln.hpp"

namespace kiln::bench {

// One implementation of a codec, working between pictures and frames in memory.
class Contender {
 public:
  virtual ~Contender() = default;

  // For PyroWave, the buffer is as large as the budget.
  virtual size_t Encode(const kiln_picture& /*picture*/, std::span<uint8_t> /*buffer*/) {
    return 0;
  }
  virtual void Decode(std::span<const uint8_t> frame, kiln_picture& picture) = 0;

  // From now on, or until it is given no frame, pictures stay on the GPU and start as this frame.
  virtual void UseImages(kiln_pixel_format /*format*/, std::span<const uint8_t> /*frame*/) {}

  [[nodiscard]] virtual bool can_encode() const { return true; }
  // A program repeats its work within one call. This is the last call's time for one frame.
  [[nodiscard]] virtual std::optional<double> OwnMicroseconds() const { return std::nullopt; }
  // The stages of the last call, if it tells them.
  [[nodiscard]] virtual kiln_timings Timings() const { return {}; }
  // Its own account of the calls since the last report.
  virtual std::vector<std::string> Report() { return {}; }
};

// Themaister's PyroWave, from its shared library.
std::unique_ptr<Contender> LoadUpstream(const std::string& library, const kiln_stream_info& stream);

// FFmpeg's prores_ks and ProRes decoder, from its program.
std::unique_ptr<Contender> RunFfmpeg(const std::string& program, const kiln_stream_info& stream,
                                     uint32_t threads, int frames);

// FFmpeg's prores_ks_vulkan and Vulkan ProRes decoder, with pictures that stay on the GPU.
std::unique_ptr<Contender> RunFfmpegOnVulkan(const std::string& program,
                                             const kiln_stream_info& stream, uint32_t threads,
                                             int frames);

// Framekiln's decoder with as many frames in flight as it takes, each to images of its own.
std::unique_ptr<Contender> DecodeInFlight(const Context& context, const kiln_stream_info& stream,
                                          int frames);

// A shell command that is given a ProRes frame's file and prints its microseconds for one decode.
std::unique_ptr<Contender> RunDecoder(const std::string& command);

}  // namespace kiln::bench
