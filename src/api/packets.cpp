#include "api/context.hpp"
#include "api/guard.hpp"
#include "framekiln/pyrowave.h"
#include "pyrowave/packets/assembler.hpp"
#include "pyrowave/packets/packetiser.hpp"

struct kiln_packetiser : kiln::pyrowave::Packetiser {
  using Packetiser::Packetiser;
};

struct kiln_assembler : kiln::pyrowave::Assembler {
  using Assembler::Assembler;
};

using kiln::BytesAt;
using kiln::Guard;
using kiln::Require;

namespace {

kiln_stream_info PyrowaveStream(const kiln_context* context, const kiln_stream_info* stream) {
  const kiln_stream_info info = kiln::CheckedStream(context, stream);
  kiln::RequireArgument(info.codec == KILN_CODEC_PYROWAVE, "only PyroWave streams go in packets");
  return info;
}

}  // namespace

kiln_status kiln_packetiser_create(kiln_context* context, const kiln_stream_info* stream,
                                   size_t packet_size, kiln_packetiser** packetiser) {
  return Guard([&] {
    Require(packetiser, "packetiser") = nullptr;
    const kiln_stream_info info = PyrowaveStream(context, stream);
    *packetiser = new kiln_packetiser(info, context->resources->cpu().simd(), packet_size);
  });
}

void kiln_packetiser_destroy(kiln_packetiser* packetiser) { delete packetiser; }

kiln_status kiln_packetiser_configure(kiln_packetiser* packetiser,
                                      const kiln_packetiser_options* options) {
  return Guard(
      [&] { Require(packetiser, "packetiser").Configure(kiln::ReadOptions(options, "options")); });
}

kiln_status kiln_packetise(kiln_packetiser* packetiser, const void* frame, size_t size,
                           kiln_packets* packets) {
  return Guard([&] {
    kiln::WriteStruct(Require(packetiser, "packetiser").Split(BytesAt(frame, size, "frame")),
                      packets, "packets");
  });
}

kiln_status kiln_assembler_create(kiln_context* context, const kiln_stream_info* stream,
                                  const kiln_assembler_options* options,
                                  kiln_assembler** assembler) {
  return Guard([&] {
    Require(assembler, "assembler") = nullptr;
    const kiln_stream_info info = PyrowaveStream(context, stream);
    const kiln_assembler_options chosen = kiln::ReadOptions(options, "options");
    kiln_assembler::StreamCheck check_new_stream;
    if (chosen.follow_size != 0) {
      check_new_stream = [resources = context->resources](const kiln_stream_info& next) {
        resources->CheckStream(next);
      };
    }
    *assembler = new kiln_assembler(info, context->resources->cpu().simd(), chosen.conceal != 0,
                                    std::move(check_new_stream));
  });
}

void kiln_assembler_destroy(kiln_assembler* assembler) { delete assembler; }

kiln_status kiln_assembler_reset(kiln_assembler* assembler) {
  return Guard([&] { Require(assembler, "assembler").Reset(); });
}

kiln_status kiln_assembler_push(kiln_assembler* assembler, const void* packet, size_t size,
                                const uint32_t* frame_number) {
  return Guard([&] {
    Require(assembler, "assembler")
        .Push(BytesAt(packet, size, "packet"),
              frame_number != nullptr ? std::optional(*frame_number) : std::nullopt);
  });
}

kiln_status kiln_assembler_report(const kiln_assembler* assembler, double min_share,
                                  kiln_reception* reception) {
  return Guard([&] {
    kiln::WriteStruct(Require(assembler, "assembler").Report(min_share), reception, "reception");
  });
}

kiln_status kiln_assembler_take(kiln_assembler* assembler, double min_share,
                                kiln_reception* frame) {
  return Guard([&] {
    kiln::SharedSize(frame, "frame");  // A frame must not be taken only to be lost.
    kiln::WriteStruct(Require(assembler, "assembler").Take(min_share), frame, "frame");
  });
}
