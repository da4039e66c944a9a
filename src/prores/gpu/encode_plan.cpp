#include "prores/gpu/encode_plan.hpp"

#include <cstring>
#include <memory>

#include "codec/rate_control.hpp"
#include "prores/dct_plan.hpp"

namespace kiln::prores {
namespace {

constexpr size_t kWordBytes = 4;
// So that the sizes of all strings at the finest rung still add up in 31 bits.
constexpr int64_t kMostPixels = int64_t{1} << 27;
constexpr int kSampleSlices = 100;
constexpr int kMostWorkgroups = 65535;
// Later rounds rarely have anything to do, so they start few workgroups.
constexpr int kWorkgroupsAfterMiss = 512;

static_assert(kMostRungs < (kWideRungs + 1) * (kWideRungs + 1) &&
              kRounds == kSampleRounds + kNarrowRounds + 2);

// The half keeps a product that should be whole from falling just short of that.
QuantiserRule RuleOf(const Quantiser& quantiser, int position) {
  const bool is_dc = position == 0;
  const int max_level = position < quantiser.kept_positions ? quantiser.max_levels[position] : 0;
  const int ac_threshold = max_level != 0 ? quantiser.threshold : INT32_MAX;
  const int rounding = is_dc ? quantiser.step / 2 : quantiser.rounding;
  return {.threshold = is_dc ? 0 : ac_threshold,
          .rounding = static_cast<float>(rounding) + 0.5F,
          .inverse_step = 1 / static_cast<float>(quantiser.step),
          .max_level = max_level};
}

void SetCodingTables(const FrameHeader& header, const Ladder& ladder, EncodeTables& tables) {
  for (const int component : {0, 1}) {
    const DctPlan dct = DctPlan::Forward(header, component, 16);
    std::ranges::copy(dct.factors, &tables.factors[64 * component]);
    std::ranges::copy(dct.positions, tables.positions);
  }
  for (int context = 0; context < kContexts; ++context) {
    const Codebook& book = CodebookOf(context);
    tables.codebooks[context] =
        book.max_rice_zeros | book.rice_order << 8 | book.golomb_order << 16;
  }
  tables.last_rung = ladder.last_rung();
  for (int i = 0; i < 128 * (ladder.last_rung() + 1); ++i)
    tables.rules[i] = RuleOf(ladder[i / 128].For(i / 64 % 2), i % 64);
}

}  // namespace

EncodePlan::EncodePlan(const Settings& settings, const FrameHeader& header)
    : header_(header), grid_(settings.GridOf(header.picture_count())) {
  if (int64_t{header.width} * header.height > kMostPixels) {
    Fail(KILN_ERROR_OVER_LIMIT, "a ", header.width, "x", header.height,
         " picture is too large for the GPU encoder");
  }
  ladder_.Build(header);
  if (ladder_.last_rung() >= kMostRungs) Fail(KILN_ERROR_INTERNAL, "the ladder is too long");
}

int EncodePlan::QuantIndexOf(int slice, const Choice& choice) const {
  const int rung = slice < choice.cut ? choice.finer_rung : choice.coarser_rung;
  return ladder_[std::clamp(rung, 0, ladder_.last_rung())].quant_index;
}

std::vector<uint8_t> EncodePlan::Tables() const {
  const auto tables = std::make_unique<EncodeTables>();
  tables->field_count = header_.picture_count();
  tables->coded_height = header_.HeightOf(0);
  tables->rows = grid_.rows();
  tables->columns = grid_.columns();
  tables->slices_per_row = grid_.slices_per_row();
  tables->slice_count = slice_count();
  tables->chroma_shift = ShiftX(header_.chroma);
  tables->alpha_depth = header_.alpha_depth;
  SetCodingTables(header_, ladder_, *tables);

  std::vector<uint8_t> bytes(sizeof(EncodeTables) + sizeof(Range) * grid_.slices_per_row());
  std::memcpy(bytes.data(), tables.get(), sizeof(EncodeTables));
  for (int slice = 0; slice < grid_.slices_per_row(); ++slice) {
    const Range columns = grid_.ColumnsOf(slice);
    std::memcpy(&bytes[sizeof(EncodeTables) + sizeof(Range) * slice], &columns, sizeof columns);
  }
  return bytes;
}

size_t EncodePlan::list_bytes() const {
  int blocks = 0;
  for (int c = 0; c < component_count(); ++c) blocks += BlocksPerMacroblock(header_.chroma, c);
  return CheckedProduct(header_.picture_count() * grid_.rows() * grid_.columns(),
                        blocks * 64 * sizeof(int16_t));
}

size_t EncodePlan::search_bytes() const {
  return sizeof(SearchState) +
         CheckedProduct(slice_count(), kWordBytes * kColorComponents * kMostRungs);
}

uint EncodePlan::first_string_word() const {
  return RoundUp(kResultHeaderWords + kRecordWords * kMaxComponents * slice_count(), kLineWords);
}

size_t EncodePlan::ResultBytes(size_t string_bytes) const {
  // Each string may leave most of its last line unused.
  return kWordBytes * (first_string_word() + RoundUp(string_bytes / kWordBytes + 1, kLineWords) +
                       CheckedProduct(slice_count(), component_count() * kLineWords));
}

void EncodePlan::AddSteps(const gpu::Source& source, int first_parity, size_t budget,
                          size_t result_bytes, gpu::Plan& plan) const {
  const Grid strings{grid_.slices_per_row(), header_.picture_count() * grid_.rows(),
                     component_count()};
  plan.Add({"prores/transform", source.variant, source.has_views},
           TransformArguments{source.arguments, first_parity}, strings);
  plan.EndStage("transform");

  const int stride = SampleStride(slice_count(), kSampleSlices);
  const int sampled_slices = DivCeil(slice_count() - stride / 2, stride);
  const CodingArguments arguments{
      .budget = static_cast<uint>(budget),
      .sample_budget = static_cast<uint>(uint64_t{budget} * sampled_slices / slice_count()),
      .sample_stride = stride,
      .first_string_word = first_string_word(),
      .result_words = static_cast<uint>(result_bytes / kWordBytes)};
  AddRateControl(arguments, sampled_slices, plan);
  plan.Barrier();
  plan.Add({"prores/pack"}, arguments, strings);
  plan.EndStage("pack");
}

void EncodePlan::AddRateControl(CodingArguments arguments, int sampled_slices,
                                gpu::Plan& plan) const {
  for (; arguments.round < kRounds; ++arguments.round) {
    const int full_round = arguments.round - kSampleRounds;
    const int rungs = Range{0, kNarrowRounds}.Contains(full_round) ? kNarrowRungs : kWideRungs;
    const int slices = full_round < 0 ? sampled_slices : slice_count();
    const int workgroups =
        full_round > 0 ? kWorkgroupsAfterMiss * kNarrowRungs / rungs : kMostWorkgroups;
    // A sample cannot fill the GPU, and ends sooner when each workgroup has less to do.
    arguments.rungs_each = full_round < 0 ? 1 : kNarrowRungs;
    plan.Add({"prores/steer"}, arguments, {1});
    plan.Barrier();
    plan.Add({"prores/measure"}, arguments,
             {std::min(slices, workgroups), kColorComponents, rungs / arguments.rungs_each});
    if (full_round == -1) plan.EndStage("sample");
    if (full_round == 0) plan.EndStage("measure");
    plan.Barrier();
  }
  plan.Add({"prores/steer"}, arguments, {1});
  plan.EndStage("rate control");
}

}  // namespace kiln::prores
