// Finds the coefficients of a string that are worth a look.
#if defined(KILN_PRORES_SYMBOLS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KILN_PRORES_SYMBOLS_INL
#undef KILN_PRORES_SYMBOLS_INL
#else
#define KILN_PRORES_SYMBOLS_INL
#endif

#include <algorithm>

#include "base/simd-inl.hpp"
#include "prores/syntax/slice_grid.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::prores::HWY_NAMESPACE {

using namespace simd::HWY_NAMESPACE;

// The AC coefficients that are not zero, in order. A codebook depends only on the symbol before, so
// from here all symbols are coded independently.
struct Symbols {
  static constexpr int kLead = kLanes16;  // Room before the first for the starting contexts.

  [[nodiscard]] int16_t* places() { return place_storage + kLead; }
  [[nodiscard]] int16_t* levels() { return level_storage + kLead; }
  [[nodiscard]] const int16_t* places() const { return place_storage + kLead; }
  [[nodiscard]] const int16_t* levels() const { return level_storage + kLead; }

  HWY_ALIGN int16_t place_storage[kLead + kMaxCoefficients + 2 * kLanes16];
  HWY_ALIGN int16_t level_storage[kLead + kMaxCoefficients + 2 * kLanes16];
  int count = 0;
};

// Leaves the coefficients themselves where the levels go.
HWY_INLINE void FindSymbols(const int16_t* coefficients, int blocks, int threshold,
                            int kept_positions, Symbols& symbols) {
  const I16 below = Set(kI16, static_cast<int16_t>(std::min(threshold - 1, INT16_MAX)));
  const int end = blocks * kept_positions;
  int count = 0;
  I16 places = Iota(kI16, static_cast<int16_t>(blocks));
  const auto keep = [&](int first, auto wanted) HWY_ATTR {
    const I16 values = LoadU(kI16, coefficients + first);
    count += CompressPairs(wanted(Gt(Abs(Max(values, Set(kI16, -INT16_MAX))), below)), places,
                           values, symbols.places() + count, symbols.levels() + count);
    places = Add(places, Set(kI16, kLanes16));
  };
  int first = blocks;
  for (; first + kLanes16 <= end; first += kLanes16)
    keep(first, [](auto mask) HWY_ATTR { return mask; });
  if (first < end)
    keep(first, [&](auto mask) HWY_ATTR { return And(mask, FirstN(kI16, end - first)); });
  symbols.count = count;
}

}  // namespace kiln::prores::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
