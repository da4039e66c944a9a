// The C++ layer over the packets of pyrowave.h, which documents each call.
#pragma once

#include "framekiln/framekiln.hpp"
#include "framekiln/pyrowave.h"

namespace kiln {
inline namespace api {

class Packetiser {
 public:
  Packetiser(const Context& context, kiln_stream_info stream, size_t packet_size) {
    stream = Sized(stream);
    kiln_packetiser* handle = nullptr;
    Check(kiln_packetiser_create(context.get(), &stream, packet_size, &handle));
    handle_.reset(handle);
  }

  void Configure(kiln_packetiser_options options) {
    options = Sized(options);
    Check(kiln_packetiser_configure(handle_.get(), &options));
  }

  [[nodiscard]] kiln_packets Split(std::span<const uint8_t> frame) {
    auto packets = Sized<kiln_packets>();
    Check(kiln_packetise(handle_.get(), frame.data(), frame.size(), &packets));
    return packets;
  }

 private:
  std::unique_ptr<kiln_packetiser, void (*)(kiln_packetiser*)> handle_{nullptr,
                                                                       kiln_packetiser_destroy};
};

class Assembler {
 public:
  Assembler(const Context& context, kiln_stream_info stream, kiln_assembler_options options = {}) {
    stream = Sized(stream);
    options = Sized(options);
    kiln_assembler* handle = nullptr;
    Check(kiln_assembler_create(context.get(), &stream, &options, &handle));
    handle_.reset(handle);
  }

  void Reset() { Check(kiln_assembler_reset(handle_.get())); }

  void Push(std::span<const uint8_t> packet, std::optional<uint32_t> frame_number = std::nullopt) {
    Check(kiln_assembler_push(handle_.get(), packet.data(), packet.size(),
                              frame_number ? &*frame_number : nullptr));
  }

  [[nodiscard]] kiln_reception Report(double min_share) const {
    auto reception = Sized<kiln_reception>();
    Check(kiln_assembler_report(handle_.get(), min_share, &reception));
    return reception;
  }

  [[nodiscard]] kiln_reception Take(double min_share) {
    auto frame = Sized<kiln_reception>();
    Check(kiln_assembler_take(handle_.get(), min_share, &frame));
    return frame;
  }

 private:
  std::unique_ptr<kiln_assembler, void (*)(kiln_assembler*)> handle_{nullptr,
                                                                     kiln_assembler_destroy};
};

}  // namespace api
}  // namespace kiln
