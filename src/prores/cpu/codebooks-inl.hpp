// The codes of DC values, runs and levels, with a codebook of its own for each 32-bit lane.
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

struct Codewords {
  U32 number;  // The value that was read, or the bits to write.
  U32 length;
};

template <const Codebooks& kBooks, int kMaxZeros>
class LaneCodebooks {
 public:
  // `context` picks each lane's codebook, and may be beyond the last.
  HWY_INLINE explicit LaneCodebooks(U32 context)
      : index_(BitCast(kU8, Or(Min(context, Set(kU32, 15)), Set(kU32, 0x80808000)))) {}

  // Negative in lanes whose window starts with too many zeros.
  static HWY_INLINE I32 ZerosToSpare(U32 window) {
    return Sub(BitCast(kI32, ShiftRight<31 - kMaxZeros>(window)), Set(kI32, 1));
  }

  // From the top of `window`. Only a DC codeword can be over 31 bits long, and is then not valid.
  [[nodiscard]] HWY_INLINE Codewords Read(U32 window) const {
    const U32 zeros = LeadingZeros(Or(window, Set(kU32, 1U << (31 - kMaxZeros))));
    const auto is_golomb = IsGolomb(zeros);
    const U32 one = Set(kU32, 1);
    U32 length = IfThenElse(is_golomb, Add(Add(zeros, zeros), GolombRest()),
                            Add(zeros, Add(RiceOrder(), one)));
    if constexpr (kMaxZeros > 14) length = Min(length, Set(kU32, 32));
    const U32 offset = IfThenElse(is_golomb, Sub(Set(kU32, kBias), BiasedExcess()),
                                  Shl(Sub(zeros, one), RiceOrder()));
    return {Add(Shr(window, Sub(Set(kU32, 32), length)), offset), length};
  }

  [[nodiscard]] HWY_INLINE Codewords Encode(U32 value) const {
    const U32 order = RiceOrder();
    const U32 one = Set(kU32, 1);
    const U32 zeros = ShiftEachRight<kMaxRiceOrder>(value, order);
    const auto is_golomb = IsGolomb(zeros);
    const U32 golomb = Add(value, Sub(BiasedExcess(), Set(kU32, kBias)));
    const U32 digits =
        Sub(ShiftRight<23>(BitCast(kU32, ConvertTo(kF32, BitCast(kI32, golomb)))), Set(kU32, 126));
    return {
        IfThenElse(is_golomb, golomb, Sub(value, ShiftEachLeft(Sub(zeros, one), order))),
        IfThenElse(is_golomb, Sub(Add(digits, digits), GolombRest()), Add(zeros, Add(order, one)))};
  }

 private:
  static constexpr int kBias = 8;
  static constexpr int kMaxRiceOrder = 5;

  template <class Of>
  [[nodiscard]] HWY_INLINE U32 Field(Of /*of*/) const {
    HWY_ALIGN static constexpr auto kTable = [] {
      std::array<uint8_t, 16> table{};
      for (size_t i = 0; i < table.size(); ++i) table[i] = static_cast<uint8_t>(Of()(kBooks[i]));
      return table;
    }();
    return BitCast(kU32, LookUpBytesOr0(LoadDup128(kU8, kTable.data()), index_));
  }

  [[nodiscard]] HWY_INLINE U32 BiasedExcess() const {
    return Field([](Codebook book) { return book.golomb_excess() + kBias; });
  }

  [[nodiscard]] HWY_INLINE U32 RiceOrder() const {
    return Field([](Codebook book) { return book.rice_order; });
  }

  [[nodiscard]] HWY_INLINE Mask<ScalableTag<uint32_t>> IsGolomb(U32 zeros) const {
    const U32 most = Field([](Codebook book) { return book.max_rice_zeros; });
    return RebindMask(kU32, Gt(BitCast(kI32, zeros), BitCast(kI32, most)));
  }

  // What a Golomb codeword has beyond twice its zeros. Tables hold no negative numbers.
  [[nodiscard]] HWY_INLINE U32 GolombRest() const {
    return Sub(Field([](Codebook book) { return book.golomb_order - book.max_rice_zeros + 1; }),
               Set(kU32, 1));
  }

  U8 index_;
};

using RunCodes = LaneCodebooks<kRunCodebooks, kMaxAcZeros>;
using LevelCodes = LaneCodebooks<kLevelCodebooks, kMaxAcZeros>;
using DcCodes = LaneCodebooks<kDcCodebooks, kMaxDcZeros>;

// Negates the lanes in which `sign` is all ones.
template <class V>
HWY_INLINE V NegateWhere(V sign, V value) {
  return Sub(Xor(value, sign), sign);
}

// 0, -1, 1, -2 and so on become 0, 1, 2, 3, as DC differences are coded.
HWY_INLINE U32 FoldSign(I32 value) {
  return BitCast(kU32, Xor(Add(value, value), BroadcastSignBit(value)));
}

}  // namespace kiln::prores::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
