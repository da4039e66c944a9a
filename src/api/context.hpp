#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "api/gpu.hpp"
#include "base/aligned_vector.hpp"
#include "base/bytes.hpp"
#include "base/cpu.hpp"
#include "base/error.hpp"
#include "codec/codec.hpp"
#include "picture/picture_copier.hpp"

namespace kiln {

// What a kiln_context shares with its decoders and encoders, which may outlive it.
class Resources {
 public:
  explicit Resources(const kiln_context_options& options);
  Resources(const kiln_context_options& options, std::shared_ptr<vulkan::Device> callers_gpu,
            bool is_gpu_demanded);

  [[nodiscard]] Cpu& cpu() { return cpu_; }
  // Whether this is a forked child's copy.
  [[nodiscard]] bool is_inherited() const { return cpu_.is_inherited(); }
  // Null without one.
  [[nodiscard]] vulkan::Device* gpu() const { return gpu_.get(); }

  // Refuses a stream that is malformed or over the limits.
  void CheckStream(const kiln_stream_info& stream) const;

  // Calls make(gpu), with no device for the CPU: without a GPU, or if the choice was left to
  // us and the GPU cannot do the job.
  template <class Make>
  auto MakeOnBackend(Make make) {
    try {
      return make(GpuChoice{gpu_.get(), is_gpu_demanded_});
    } catch (const Failure& failure) {
      const bool is_beyond_gpu =
          failure.status() == KILN_ERROR_UNSUPPORTED || failure.status() == KILN_ERROR_OVER_LIMIT;
      if (!gpu_ || options_.backend != KILN_BACKEND_AUTO || !is_beyond_gpu) throw;
      auto made = make(GpuChoice{});
      Log(Text("using the CPU: ", failure.what()));
      return made;
    }
  }

  // Lends a copier that has its tables and rows from the last call. While one thread has that,
  // others get their own.
  void WithCopier(FunctionRef<void(PictureCopier&)> use);

  uint8_t* Allocate(size_t size);
  void Register(MutableBytes memory);
  void Release(const uint8_t* data);
  void ForgetRegistered();

 private:
  void Log(const std::string& message) const;

  kiln_context_options options_;
  Cpu cpu_;
  std::shared_ptr<vulkan::Device> gpu_;
  bool is_gpu_demanded_;
  PictureCopier copier_{cpu_};
  std::atomic_flag is_copier_lent_;
  std::mutex allocations_mutex_;
  std::map<const uint8_t*, AlignedVector<uint8_t>> allocations_;  // Without a GPU.
};

}  // namespace kiln

struct kiln_context {
  explicit kiln_context(std::unique_ptr<kiln::Resources> made);
  // For the library's own objects, which make decoders and encoders after the caller's is gone.
  explicit kiln_context(std::shared_ptr<kiln::Resources> shared) : resources(std::move(shared)) {}

  std::shared_ptr<kiln::Resources> resources;
};

namespace kiln {

// The caller's stream, if it is well formed and within the context's limits.
kiln_stream_info CheckedStream(const kiln_context* context, const kiln_stream_info* stream);

}  // namespace kiln
