// Private to the npm package, whose TypeScript owns the WebGPU device and runs what is planned
// here.

#include <vector>

#include "api/context.hpp"
#include "api/guard.hpp"
#include "pyrowave/gpu/decode_plan.hpp"

// In bytes.
struct kiln_webgpu_sizes {
  uint32_t struct_size;
  size_t picture;
  size_t index;
  size_t low_bands;
};

struct kiln_webgpu_plan {
  uint32_t struct_size;
  kiln_color color;
  const uint8_t* upload;
  size_t upload_size;
  const void* steps;
  size_t steps_size;
};

struct kiln_webgpu_planner {
  static constexpr int kIndexVariant = 255;  // No variant of synthesis.comp.

  // A kernel's arguments come first, at an offset that every device can bind.
  struct alignas(256) Step {
    union {
      kiln::pyrowave::IndexArguments index;
      kiln::pyrowave::SynthesisArguments synthesis;
    };
    alignas(128) int variant;
    kiln::Grid grid;
  };

  explicit kiln_webgpu_planner(const kiln_stream_info& info)
      : stream(info),
        layout(info.width, info.height, info.chroma),
        geometry(layout),
        index(layout) {}

  [[nodiscard]] kiln::PictureView Shape() const {
    return {kiln::PixelFormat(KILN_FORMAT_RGBA), layout.width(), layout.height()};
  }

  [[nodiscard]] kiln_webgpu_sizes Measure() const {
    const uint64_t words = kiln::PlaneWords(Shape(), 0).end + geometry.chroma_scratch_words();
    return {.picture = kiln::CheckedProduct(words, 4),
            .index = geometry.index_bytes(),
            .low_bands = geometry.low_band_bytes()};
  }

  kiln_webgpu_plan Plan(kiln::Bytes frame) {
    using namespace kiln::pyrowave;  // NOLINT(google-build-using-namespace)
    index.Open(frame);
    upload.resize(kiln::RoundUp(UploadSize(index), 4));
    WriteUpload(index, upload.data());
    index.CheckBlocks();

    const kiln::PictureView shape = Shape();
    const OutputPlan output(stream, index.header(), shape);
    const DecodePlan plan(geometry, output, shape.format);
    steps.assign({{.index = {layout.block_count()},
                   .variant = kIndexVariant,
                   .grid = {geometry.group_count()}}});
    plan.ForEachStep({shape, 0}, [&](const SynthesisStep& step) {
      steps.push_back({.synthesis = step.arguments, .variant = step.variant, .grid = step.grid});
    });
    return {.color = output.transform.color,
            .upload = upload.data(),
            .upload_size = upload.size(),
            .steps = steps.data(),
            .steps_size = steps.size() * sizeof(Step)};
  }

  kiln_stream_info stream;
  kiln::pyrowave::Layout layout;
  kiln::pyrowave::Geometry geometry;
  kiln::pyrowave::FrameIndex index;
  std::vector<uint8_t> upload;
  std::vector<Step> steps;
};

static_assert(offsetof(kiln_webgpu_planner::Step, variant) == 128);

using kiln::Guard;
using kiln::Require;

extern "C" {

KILN_API kiln_status kiln_webgpu_planner_create(kiln_context* context,
                                                const kiln_stream_info* stream,
                                                kiln_webgpu_planner** planner) {
  return Guard([&] {
    Require(planner, "planner") = new kiln_webgpu_planner(kiln::CheckedStream(context, stream));
  });
}

KILN_API void kiln_webgpu_planner_destroy(kiln_webgpu_planner* planner) { delete planner; }

KILN_API kiln_status kiln_webgpu_measure(const kiln_webgpu_planner* planner,
                                         kiln_webgpu_sizes* sizes) {
  return Guard([&] { kiln::WriteStruct(Require(planner, "planner").Measure(), sizes, "sizes"); });
}

// The plan lives until the next call, and is good after KILN_ERROR_DAMAGED too.
KILN_API kiln_status kiln_webgpu_plan_frame(kiln_webgpu_planner* planner, const void* frame,
                                            size_t size, kiln_webgpu_plan* plan) {
  return Guard([&] {
    kiln::WriteStruct(Require(planner, "planner").Plan(kiln::BytesAt(frame, size, "frame")), plan,
                      "plan");
    if (!planner->index.damage().empty()) kiln::Fail(KILN_ERROR_DAMAGED, planner->index.damage());
  });
}
}
