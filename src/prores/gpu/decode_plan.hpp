// What the decoding kernels are given, and in what order they run, on Vulkan and on WebGPU alike.
#pragma once

#include "gpu/scaler.hpp"
#include "prores/decode_job.hpp"
#include "prores/gpu/kernels.hpp"

namespace kiln::prores {

class DecodePlan {
 public:
  DecodePlan(const DecodeJob& job, const PictureView& picture);
  // Refuses a picture that is too large for the kernels.
  static void CheckSize(const PictureView& picture);

  // What the kernels need after the picture in its buffer.
  [[nodiscard]] uint32_t scratch_words() const;
  // The sizes of their other buffers.
  [[nodiscard]] size_t table_bytes() const;
  [[nodiscard]] size_t edge_bytes() const;
  [[nodiscard]] size_t fault_bytes() const;
  [[nodiscard]] size_t report_bytes() const;

  // For a frame that starts frame_lead bytes into its buffer. Notes the faults of slices' headers
  // in the job.
  void WriteTables(size_t frame_lead, uint8_t* to) const;
  void AddSteps(const gpu::KernelPicture& picture, gpu::Plan& plan) const;

 private:
  [[nodiscard]] SliceEntry EntryOf(int number, size_t frame_lead) const;
  // Adds `depth` workgroups for each slice of each of the frame's pictures.
  void AddForSlices(const gpu::Kernel& kernel, DecodeArguments arguments, int depth,
                    gpu::Plan& plan) const;

  const DecodeJob& job_;
  PictureView decoded_;  // The shape of what the slices' kernels write.
  std::optional<gpu::Scaler> scaler_;
};

// Calls note(slice, fault) for each fault in a report that the kernels have written, and clears it.
void TakeFaults(MutableBytes report, FunctionRef<void(int slice, const char* fault)> note);

}  // namespace kiln::prores
