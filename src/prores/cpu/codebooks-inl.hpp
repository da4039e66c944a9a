// The codes of runs and levels, with a codebook of its own for each 32-bit lane.
#if defined(KILN_PRORES_CODEBOOKS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KILN_PRORES_CODEBOOKS_INL
#undef KILN_PRORES_CODEBOOKS_INL
#else
#define KILN_PRORES_CODEBOOKS_INL
#endif

#include "base/simd-inl.hpp"
#include "prores/syntax/codebooks.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::prores::HWY_NAMESPACE {

using namespace simd::HWY_NAMESPACE;

// Enough for any coefficient in the range of the transform.
inline constexpr int kMaxLeadingZeros = 14;

template <const Codebooks& kBooks>
class LaneCodebooks {
 public:
  // `previous` is each lane's last run, or its last magnitude less one.
  HWY_INLINE explicit LaneCodebooks(U32 previous)
      : index_(BitCast(kU8, Or(Min(previous, Set(kU32, 15)), Set(kU32, 0x80808000)))) {}

  struct Codewords {
    U32 number;  // The value that was read, or the bits to write.
    U32 length;
  };

  // From the top of `window`. With too many leading zeros the length is still below 32.
  [[nodiscard]] HWY_INLINE Codewords Read(U32 window) const {
    const U32 zeros = LeadingZeros(Or(window, Set(kU32, 1U << (31 - kMaxLeadingZeros))));
    const U32 order = Field([](Codebook book) { return book.rice_order; });
    const auto is_golomb = Above(zeros, Field([](Codebook book) { return book.max_rice_zeros; }));
    const U32 rice_rest = Field([](Codebook book) { return book.rice_order + 1; });
    // Tables hold no negative numbers, so this one is one too high, and that is taken off below.
    const U32 golomb_rest =
        Field([](Codebook book) { return book.golomb_order - book.max_rice_zeros + 1; });
    const U32 one = Set(kU32, 1);
    const U32 length =
        Add(zeros, IfThenElse(is_golomb, Add(zeros, Sub(golomb_rest, one)), rice_rest));
    const U32 offset =
        IfThenElse(is_golomb, Sub(Set(kU32, kBias), BiasedExcess()), Shl(Sub(zeros, one), order));
    return {Add(Shr(window, Sub(Set(kU32, 32), length)), offset), length};
  }

  [[nodiscard]] HWY_INLINE Codewords Encode(U32 value) const {
    const U32 order = Field([](Codebook book) { return book.rice_order; });
    const U32 one = Set(kU32, 1);
    const U32 zeros = Shr(value, order);
    const auto is_golomb = Above(zeros, Field([](Codebook book) { return book.max_rice_zeros; }));
    const U32 golomb = Add(value, Sub(BiasedExcess(), Set(kU32, kBias)));
    const U32 shortfall =
        Field([](Codebook book) { return 2 * 126 + book.golomb_order - book.max_rice_zeros; });
    // A float's exponent is 126 more than the number of digits.
    const U32 exponent = ShiftRight<23>(BitCast(kU32, ConvertTo(kF32, BitCast(kI32, golomb))));
    return {IfThenElse(is_golomb, golomb, Sub(value, Shl(Sub(zeros, one), order))),
            IfThenElse(is_golomb, Sub(Add(exponent, exponent), shortfall),
                       Add(zeros, Add(order, one)))};
  }

 private:
  static constexpr int kBias = 8;

  static HWY_INLINE auto Above(U32 a, U32 b) {
    return RebindMask(kU32, Gt(BitCast(kI32, a), BitCast(kI32, b)));
  }

  template <class Of>
  [[nodiscard]] HWY_INLINE U32 Field(Of /*of*/) const {
    HWY_ALIGN static constexpr auto kTable = [] {
      std::array<uint8_t, 16> table{};
      for (size_t i = 0; i < table.size(); ++i) table[i] = static_cast<uint8_t>(Of()(kBooks[i]));
      return table;
    }();
    return BitCast(kU32, TableLookupBytesOr0(LoadDup128(kU8, kTable.data()), index_));
  }

  [[nodiscard]] HWY_INLINE U32 BiasedExcess() const {
    return Field([](Codebook book) { return book.golomb_excess() + kBias; });
  }

  U8 index_;
};

using RunCodes = LaneCodebooks<kRunCodebooks>;
using LevelCodes = LaneCodebooks<kLevelCodebooks>;

}  // namespace kiln::prores::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
