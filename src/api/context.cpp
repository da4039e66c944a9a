#include "api/context.hpp"

#include "api/guard.hpp"
#include "picture/color.hpp"

namespace kiln {
namespace {

constexpr uint32_t kDefaultMaxSide = 16384;
constexpr uint64_t kDefaultMaxPixels = uint64_t{8192} * 8192;

}  // namespace

Resources::Resources(const kiln_context_options& options,
                     std::shared_ptr<vulkan::Device> callers_gpu, bool is_gpu_demanded)
    : options_(options),
      cpu_(options),
      gpu_(std::move(callers_gpu)),
      is_gpu_demanded_(is_gpu_demanded) {
  if (options_.max_side == 0) options_.max_side = kDefaultMaxSide;
  if (options_.max_pixels == 0) options_.max_pixels = kDefaultMaxPixels;
  if (gpu_) options_.backend = KILN_BACKEND_AUTO;
}

Resources::Resources(const kiln_context_options& options)
    : Resources(options, nullptr, options.backend == KILN_BACKEND_VULKAN) {
  RequireArgument(options.backend >= KILN_BACKEND_CPU && options.backend <= KILN_BACKEND_AUTO,
                  "unknown back end ", int{options.backend});
  try {
    if (options.backend != KILN_BACKEND_CPU) gpu_ = OpenGpu(options);
  } catch (const Failure& failure) {
    if (options.backend == KILN_BACKEND_VULKAN) throw;
    Log(Text("using the CPU: ", failure.what()));
  }
}

void Resources::Log(const std::string& message) const {
  if (options_.log != nullptr) options_.log(options_.opaque, message.c_str());
}

void Resources::CheckStream(const kiln_stream_info& stream) const {
  if (std::max(stream.width, stream.height) > options_.max_side) {
    Fail(KILN_ERROR_OVER_LIMIT, "a ", stream.width, "x", stream.height,
         " picture is over the limit of ", options_.max_side, " pixels a side");
  }
  if (uint64_t{stream.width} * stream.height > options_.max_pixels) {
    Fail(KILN_ERROR_OVER_LIMIT, "a ", stream.width, "x", stream.height,
         " picture is over the limit of ", options_.max_pixels, " pixels");
  }
  RequireArgument(stream.bit_depth == 0 || (stream.bit_depth >= 8 && stream.bit_depth <= 16),
                  "the stream has a bit depth of ", stream.bit_depth, ", not 8 to 16");
  CheckColor(stream.color);
}

void Resources::WithCopier(FunctionRef<void(PictureCopier&)> use) {
  if (is_copier_lent_.test_and_set()) {
    PictureCopier own(cpu_);
    return use(own);
  }
  const auto give_back = [](std::atomic_flag* flag) { flag->clear(); };
  const std::unique_ptr<std::atomic_flag, decltype(give_back)> loan(&is_copier_lent_);
  use(copier_);
}

uint8_t* Resources::Allocate(size_t size) {
  RequireArgument(size > 0, "cannot allocate 0 bytes");
  if (gpu_) return AllocateFor(*gpu_, size);
  AlignedVector<uint8_t> memory(size);
  uint8_t* data = memory.data();
  const std::lock_guard lock(allocations_mutex_);
  allocations_.emplace(data, std::move(memory));
  return data;
}

void Resources::Register(MutableBytes memory) {
  try {
    if (gpu_ && !memory.empty()) RegisterWith(*gpu_, memory);
  } catch (const Failure& failure) {
    Log(Text("registered memory will be copied: ", failure.what()));
  }
}

void Resources::Release(const uint8_t* data) {
  if (is_inherited()) return;
  if (gpu_) ReleaseFrom(*gpu_, data);
  const std::lock_guard lock(allocations_mutex_);
  allocations_.erase(data);
}

void Resources::ForgetRegistered() {
  if (gpu_ && !is_inherited()) ForgetRegisteredWith(*gpu_);
}

kiln_stream_info CheckedStream(const kiln_context* context, const kiln_stream_info* stream) {
  const Resources& resources = *Require(context, "context").resources;
  const kiln_stream_info info = ReadStruct(stream, "stream");
  resources.CheckStream(info);
  return info;
}

}  // namespace kiln

using kiln::Guard;
using kiln::Require;

// A forked child cannot join its parent's threads or close its device, so it leaves them be.
kiln_context::kiln_context(std::unique_ptr<kiln::Resources> made)
    : resources(made.release(), [](const kiln::Resources* last) {
        if (!last->is_inherited()) delete last;
      }) {}

kiln_status kiln_context_create(const kiln_context_options* options, kiln_context** context) {
  return Guard([&] {
    Require(context, "context") = nullptr;
    *context =
        new kiln_context(std::make_unique<kiln::Resources>(kiln::ReadOptions(options, "options")));
  });
}

void kiln_context_destroy(kiln_context* context) {
  // The caller may now free that memory, though decoders keep the device alive.
  if (context != nullptr) context->resources->ForgetRegistered();
  delete context;
}

kiln_status kiln_context_describe(const kiln_context* context, kiln_context_info* info) {
  return Guard([&] {
    kiln::Resources& resources = *Require(context, "context").resources;
    const kiln::vulkan::Device* gpu = resources.gpu();
    kiln::WriteStruct({.threads = static_cast<uint32_t>(resources.cpu().threads()),
                       .instruction_set = resources.cpu().simd().name(),
                       .gpu_name = gpu != nullptr ? kiln::NameOf(*gpu) : nullptr},
                      info, "info");
  });
}

kiln_status kiln_gpu_describe(uint32_t index, kiln_gpu_info* info) {
  return Guard([&] { kiln::WriteStruct(kiln::DescribeGpu(index), info, "info"); });
}

const char* kiln_instruction_set(uint32_t index) { return kiln::Simd::NameAt(index); }

kiln_status kiln_memory_allocate(kiln_context* context, size_t size, void** data) {
  return Guard([&] {
    Require(data, "data") = nullptr;
    *data = Require(context, "context").resources->Allocate(size);
  });
}

kiln_status kiln_memory_register(kiln_context* context, void* data, size_t size) {
  return Guard(
      [&] { Require(context, "context").resources->Register(kiln::BytesAt(data, size, "data")); });
}

void kiln_memory_release(kiln_context* context, void* data) {
  if (context != nullptr) context->resources->Release(static_cast<const uint8_t*>(data));
}
