// Private to the npm package, whose TypeScript owns the WebGPU device and runs what is planned
// here.

#include "api/context.hpp"
#include "api/guard.hpp"
#include "prores/gpu/planner.hpp"
#include "pyrowave/gpu/planner.hpp"
#include "webgpu/script.hpp"

struct kiln_webgpu_planner : kiln::webgpu::Script {
  using Script::Script;
};

using kiln::Guard;
using kiln::Require;

extern "C" {

KILN_API kiln_status kiln_webgpu_planner_create(kiln_context* context,
                                                const kiln_stream_info* stream,
                                                kiln_webgpu_planner** planner) {
  return Guard([&] {
    const kiln_stream_info info = kiln::CheckedStream(context, stream);
    kiln::RequireArgument(kiln::IsOneOf(info.codec, {KILN_CODEC_PYROWAVE, KILN_CODEC_PRORES}),
                          "unknown codec ", int{info.codec});
    const auto make =
        info.codec == KILN_CODEC_PRORES ? kiln::prores::MakePlanner : kiln::pyrowave::MakePlanner;
    Require(planner, "planner") = new kiln_webgpu_planner(make(info));
  });
}

KILN_API void kiln_webgpu_planner_destroy(kiln_webgpu_planner* planner) { delete planner; }

// Gives a plan with the buffers that every frame needs, and no dispatches.
KILN_API kiln_status kiln_webgpu_measure(kiln_webgpu_planner* planner, kiln_webgpu_plan* plan) {
  return Guard([&] { kiln::WriteStruct(Require(planner, "planner").Prepare(), plan, "plan"); });
}

// The plan lives until the next call, and is good after KILN_ERROR_DAMAGED too.
KILN_API kiln_status kiln_webgpu_plan_frame(kiln_webgpu_planner* planner, const void* frame,
                                            size_t size, kiln_webgpu_plan* plan) {
  return Guard([&] {
    kiln::WriteStruct(Require(planner, "planner").Write(kiln::BytesAt(frame, size, "frame")), plan,
                      "plan");
    if (!planner->damage().empty()) kiln::Fail(KILN_ERROR_DAMAGED, planner->damage());
  });
}
}
