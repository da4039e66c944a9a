// What the encoding kernels are given, and in what order they run.
#pragma once

#include <vector>

#include "gpu/converter.hpp"
#include "prores/gpu/kernels.hpp"
#include "prores/ladder.hpp"
#include "prores/settings.hpp"

namespace kiln::prores {

// For the frames of a stream that have one count of pictures.
class EncodePlan {
 public:
  EncodePlan(const Settings& settings, const FrameHeader& header);

  [[nodiscard]] int slice_count() const { return header_.picture_count() * grid_.slice_count(); }
  [[nodiscard]] int QuantIndexOf(int slice, const Choice& choice) const;

  // The contents of one of the kernels' buffers, and the sizes of the others.
  [[nodiscard]] std::vector<uint8_t> Tables() const;
  [[nodiscard]] size_t list_bytes() const;
  [[nodiscard]] size_t search_bytes() const;
  // For strings of that many bytes in all.
  [[nodiscard]] size_t ResultBytes(size_t string_bytes) const;

  // `budget` is for the strings of colour.
  void AddSteps(const gpu::Source& source, int first_parity, size_t budget, size_t result_bytes,
                gpu::Plan& plan) const;

 private:
  [[nodiscard]] int component_count() const {
    return header_.alpha_depth != 0 ? kMaxComponents : kColorComponents;
  }
  [[nodiscard]] uint first_string_word() const;
  void AddRateControl(CodingArguments arguments, int sampled_slices, gpu::Plan& plan) const;

  FrameHeader header_;
  SliceGrid grid_;
  Ladder ladder_;
};

}  // namespace kiln::prores
