#include "prores/cpu/level_writer.hpp"

#include <algorithm>

#include "prores/cpu/dct.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "prores/cpu/level_writer.cpp"
#include <hwy/foreach_target.h>

#include "prores/cpu/codebooks-inl.hpp"
#include "prores/cpu/symbols-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::prores::HWY_NAMESPACE {
namespace {

class Rounder {
 public:
  // Shifting afterwards keeps 15 bits in the reciprocal, whatever the step.
  HWY_INLINE Rounder(uint32_t step, uint32_t rounding)
      : shift_(static_cast<int>(std::bit_width(step - 1)) - 1),
        reciprocal_(static_cast<uint16_t>(DivCeil(uint32_t{1} << (16 + shift_), step))),
        rounding_(static_cast<uint16_t>(rounding)) {}

  [[nodiscard]] HWY_INLINE I16 Magnitudes(I16 coefficients) const {
    const U16 raised = SaturatedAdd(BitCast(kU16, Abs(coefficients)), Set(kU16, rounding_));
    return BitCast(kI16, ShiftRightSame(MulHigh(raised, Set(kU16, reciprocal_)), shift_));
  }

 private:
  int shift_;
  uint16_t reciprocal_;
  uint16_t rounding_;
};

HWY_INLINE I16 WithSignOf(I16 magnitude, I16 value) {
  return NegateWhere(BroadcastSignBit(value), magnitude);
}

// Rounding up can take a huge coefficient out of the transform's range.
HWY_NOINLINE void LimitLevels(int position_shift, const Quantiser& quantiser, Symbols& symbols) {
  int kept = 0;
  for (int i = 0; i < symbols.count; ++i) {
    const int16_t limit = quantiser.max_levels[symbols.places()[i] >> position_shift];
    symbols.places()[kept] = symbols.places()[i];
    symbols.levels()[kept] = std::clamp<int16_t>(symbols.levels()[i], -limit, limit);
    kept += limit != 0 ? 1 : 0;
  }
  symbols.count = kept;
}

HWY_INLINE void Quantise(const int16_t* coefficients, int blocks, const Quantiser& quantiser,
                         Symbols& symbols) {
  FindSymbols(coefficients, blocks, quantiser.threshold, quantiser.kept_positions, symbols);
  // What follows the last symbol is coded too, and thrown away.
  StoreU(Iota(kI16, 0), kI16, symbols.places() + symbols.count);
  StoreU(Zero(kI16), kI16, symbols.levels() + symbols.count);

  const Rounder rounder(quantiser.step, quantiser.rounding);
  const int position_shift = std::countr_zero(static_cast<unsigned>(blocks));
  I16 excess = Zero(kI16);
  for (int i = 0; i < symbols.count; i += kLanes16) {
    const I16 values = Load(kI16, symbols.levels() + i);
    const I16 magnitudes = Max(rounder.Magnitudes(values), Set(kI16, 1));
    const int last_position =
        symbols.places()[std::min(i + kLanes16, symbols.count) - 1] >> position_shift;
    excess = Max(excess, Sub(magnitudes, Set(kI16, quantiser.safe_levels[last_position])));
    Store(WithSignOf(magnitudes, values), kI16, symbols.levels() + i);
  }
  if (!AllFalse(kI16, Gt(excess, Zero(kI16)))) LimitLevels(position_shift, quantiser, symbols);

  symbols.places()[-1] = static_cast<int16_t>(blocks - 1);
  symbols.places()[-2] = static_cast<int16_t>(blocks - 2 - kFirstRunContext);
  symbols.levels()[-1] = kFirstLevelContext + 1;
}

struct SymbolCodes {
  Codewords run;
  Codewords level;  // With its sign.
};

// Lanes past the last symbol have no bits.
HWY_INLINE SymbolCodes CodesAt(Symbols& symbols, int first) {
  const auto load = [&](const int16_t* from, int back) HWY_ATTR {
    return PromoteTo(kI32, LoadU(Rebind<int16_t, decltype(kI32)>(), from + first - back));
  };
  const I32 one = Set(kI32, 1);
  const auto inside = FirstN(kU32, std::min(symbols.count - first, kLanes32));
  const auto run = [&](int back) HWY_ATTR {
    return BitCast(kU32,
                   Sub(Sub(load(symbols.places(), back), one), load(symbols.places(), back + 1)));
  };
  const auto magnitude = [&](int back) HWY_ATTR {
    return BitCast(kU32, Sub(Abs(load(symbols.levels(), back)), one));
  };
  const auto runs = RunCodes(run(1)).Encode(run(0));
  const auto levels = LevelCodes(magnitude(1)).Encode(magnitude(0));
  const U32 signed_level = Or(Add(levels.number, levels.number),
                              ShiftRight<31>(BitCast(kU32, load(symbols.levels(), 0))));
  return {{IfThenElseZero(inside, runs.number), IfThenElseZero(inside, runs.length)},
          {IfThenElseZero(inside, signed_level),
           IfThenElseZero(inside, Add(levels.length, Set(kU32, 1)))}};
}

// Calls put(codes) for each vector of DC values, whose codewords stand where levels' would.
template <class Put>
HWY_INLINE void CodeDcValues(const int16_t* coefficients, int blocks, const Quantiser& quantiser,
                             Put put) {
  const Rounder rounder(quantiser.step, quantiser.step / 2);
  const I16 limit = Set(kI16, quantiser.kept_positions > 0 ? quantiser.max_levels[0] : int16_t{0});
  HWY_ALIGN int16_t levels[kMaxBlocks];
  for (int i = 0; i < blocks; i += kLanes16) {
    const I16 values = LoadU(kI16, coefficients + i);
    Store(WithSignOf(Min(rounder.Magnitudes(values), limit), values), kI16, levels + i);
  }

  const I32 last = Set(kI32, kLastDcContext);
  I32 earlier_values = Zero(kI32);
  I32 earlier_differences = Zero(kI32);
  for (int first = 0; first < blocks; first += kLanes32) {
    const I32 index = Iota(kI32, first);
    const I32 values = PromoteTo(kI32, Load(Rebind<int16_t, decltype(kI32)>(), levels + first));
    const I32 differences = Sub(values, ShiftInLane(values, Exchange(earlier_values, values)));
    const I32 before =
        IfThenElse(Eq(index, Set(kI32, 1)), last,
                   ShiftInLane(differences, Exchange(earlier_differences, differences)));
    const I32 context =
        IfThenElse(Eq(index, Zero(kI32)), Set(kI32, kFirstDcContext), Min(Abs(before), last));
    const I32 turned = NegateWhere(BroadcastSignBit(before), differences);
    const Codewords codes = DcCodes(BitCast(kU32, context)).Encode(FoldSign(turned));
    const auto inside = RebindMask(kU32, Lt(index, Set(kI32, blocks)));
    put({{Zero(kU32), Zero(kU32)},
         {IfThenElseZero(inside, codes.number), IfThenElseZero(inside, codes.length)}});
  }
}

template <class Put>
HWY_INLINE void CodeString(const int16_t* coefficients, int blocks, const Quantiser& quantiser,
                           Put put) {
  Symbols symbols;
  Quantise(coefficients, blocks, quantiser, symbols);
  CodeDcValues(coefficients, blocks, quantiser, put);
  for (int first = 0; first < symbols.count; first += kLanes32) put(CodesAt(symbols, first));
}

size_t Measure(const int16_t* coefficients, int blocks, const Quantiser& quantiser) {
  U32 lengths = Zero(kU32);
  CodeString(coefficients, blocks, quantiser, [&](const SymbolCodes& codes) HWY_ATTR {
    lengths = Add(lengths, Add(codes.run.length, codes.level.length));
  });
  return DivCeil(GetLane(SumOfLanes(kU32, lengths)), 8);
}

// Joins neighbouring symbols into one write where all pairs are short enough, as most are.
HWY_INLINE void WriteCodes(const SymbolCodes& codes, BitWriter& writer) {
  const U32 lengths = Add(codes.run.length, codes.level.length);
  if (HWY_LIKELY(AllTrue(kI32, Lt(BitCast(kI32, lengths), Set(kI32, 29))))) {
    const U64 bits =
        BitCast(kU64, Or(ShiftEachLeft(codes.run.number, codes.level.length), codes.level.number));
    const U64 low = Set(kU64, 0xFFFFFFFF);
    const U64 second_length = ShiftRight<32>(BitCast(kU64, lengths));
    HWY_ALIGN uint64_t pairs[2][kLanes32 / 2];
    Store(Or(Shl(And(bits, low), second_length), ShiftRight<32>(bits)), kU64, pairs[0]);
    Store(Add(And(BitCast(kU64, lengths), low), second_length), kU64, pairs[1]);
    HWY_UNROLL(8)
    for (int i = 0; i < kLanes32 / 2; ++i) writer.Write(pairs[0][i], pairs[1][i]);
    return;
  }
  HWY_ALIGN uint32_t parts[4][kLanes32];
  Store(codes.run.number, kU32, parts[0]);
  Store(codes.level.number, kU32, parts[1]);
  Store(codes.level.length, kU32, parts[2]);
  Store(lengths, kU32, parts[3]);
  for (int i = 0; i < kLanes32; ++i)
    writer.Write(uint64_t{parts[0][i]} << parts[2][i] | parts[1][i], parts[3][i]);
}

HWY_FLATTEN uint8_t* Write(const int16_t* coefficients, int blocks, const Quantiser& quantiser,
                           uint8_t* to) {
  BitWriter writer(to);
  CodeString(coefficients, blocks, quantiser,
             [&](const SymbolCodes& codes) HWY_ATTR { WriteCodes(codes, writer); });
  return writer.end();
}

}  // namespace

const LevelWriter& WriterKernels() {
  static constexpr LevelWriter kKernels{Measure, Write};
  return kKernels;
}

}  // namespace kiln::prores::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::prores {

HWY_EXPORT(WriterKernels);

const LevelWriter& LevelWriter::For(const Simd& simd) {
  return KILN_DISPATCH(simd, WriterKernels)();
}

}  // namespace kiln::prores
#endif
