// LevelReader's kernel for long vectors, which decodes a string in each lane.
#if defined(KILN_PRORES_LANE_READER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KILN_PRORES_LANE_READER_INL
#undef KILN_PRORES_LANE_READER_INL
#else
#define KILN_PRORES_LANE_READER_INL
#endif

#include <algorithm>

#include "prores/cpu/codebooks-inl.hpp"
#include "prores/cpu/level_reader.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::prores::HWY_NAMESPACE::in_lanes {

// Each lane holds 128 bits of its string, so no gathers are needed. All lanes are refilled together
// after this many coefficients, and one that runs dry sooner waits.
inline constexpr int kStepsPerRefill = 12;
inline constexpr int kBitsPerRefill = 128 - 7;

using Window = std::array<U32, 4>;

// By 0 to 31 bits.
HWY_INLINE void Advance(Window& window, U32 count) {
  HWY_UNROLL(3)
  for (int i = 0; i < 3; ++i) window[i] = ShiftLeftInto(window[i], window[i + 1], count);
  window[3] = Shl(window[3], count);
}

HWY_INLINE Window WindowAt(const std::array<const uint8_t*, kLanes32>& strings,
                           const int32_t* positions) {
  Window window = LoadLaneQuads([&](int lane) { return strings[lane] + (positions[lane] >> 3); });
  for (U32& word : window) word = ReverseBytesOf32(word);
  Advance(window, And(BitCast(kU32, Load(kI32, positions)), Set(kU32, 7)));
  return window;
}

// Each entry has a place in the lists in its low half, and a level in its high half.
HWY_INLINE void Place(const uint16_t* entries, int16_t* lists) {
  HWY_UNROLL(16)
  for (int lane = 0; lane < kLanes32; ++lane) {
    // Narrow loads keep this work off the vector units, which are busy decoding.
    const volatile uint16_t* halves = entries + 2 * lane;
    lists[halves[0]] = static_cast<int16_t>(halves[1]);
  }
}

// What a lane makes of the next bits, if they turn out to be there.
struct Symbol {
  I32 length;
  I32 distance;  // In the list, from the symbol before.
  I32 value;
  I32 validity;  // Negative if it cannot be.
};

struct DcState {
  U32 context;
  I32 flip;
  I32 value;

  HWY_INLINE Symbol Read(const Window& window) {
    const auto [folded, length] = DcCodes(context).Read(window[0]);
    const I32 odd = BroadcastSignBit(BitCast(kI32, ShiftLeft<31>(folded)));
    I32 difference = NegateWhere(flip, Xor(BitCast(kI32, ShiftRight<1>(folded)), odd));
    value = Add(value, difference);
    const I32 last = Set(kI32, kLastDcContext);
    difference =
        IfThenElse(Eq(BitCast(kI32, context), Set(kI32, kFirstDcContext)), last, difference);
    flip = BroadcastSignBit(difference);
    context = BitCast(kU32, Min(Abs(difference), last));
    return {BitCast(kI32, length), Set(kI32, 1), value,
            Or(DcCodes::ZerosToSpare(window[0]), Sub(Set(kI32, 31), BitCast(kI32, length)))};
  }

  template <class Mask>
  HWY_INLINE void TakeUnless(Mask waits, const DcState& other) {
    context = IfThenElse(RebindMask(kU32, waits), context, other.context);
    flip = IfThenElse(waits, flip, other.flip);
    value = IfThenElse(waits, value, other.value);
  }
};

struct AcState {
  U32 run;
  U32 level;

  HWY_INLINE Symbol Read(const Window& window) {
    const Codewords runs = RunCodes(run).Read(window[0]);
    const U32 rest = ShiftLeftInto(window[0], window[1], runs.length);
    const Codewords levels = LevelCodes(level).Read(rest);
    run = runs.number;
    level = levels.number;
    const U32 one = Set(kU32, 1);
    const I32 sign = BroadcastSignBit(BitCast(kI32, Shl(rest, levels.length)));
    return {BitCast(kI32, Add(Add(runs.length, one), levels.length)), BitCast(kI32, Add(run, one)),
            NegateWhere(sign, BitCast(kI32, Add(level, one))),
            LevelCodes::ZerosToSpare(Min(window[0], rest))};
  }

  template <class Mask>
  HWY_INLINE void TakeUnless(Mask waits, const AcState& other) {
    run = IfThenElse(RebindMask(kU32, waits), run, other.run);
    level = IfThenElse(RebindMask(kU32, waits), level, other.level);
  }
};

struct Lanes {
  std::array<const uint8_t*, kLanes32> strings;
  HWY_ALIGN int32_t positions[kLanes32];
  I32 end;
  I32 spare_place;  // After each list, for lanes that have nothing to write.
  int16_t* lists;
};

// Decodes symbols into the places after `place`, until no lane can go on without passing last_place
// or its string's end. Returns the last places written.
template <class State>
HWY_INLINE I32 ReadSymbols(Lanes& lanes, State& last_state, I32 place, I32 last_place) {
  State state = last_state;
  int16_t* const lists = lanes.lists;
  const I32 spare_place = lanes.spare_place;
  I32 position = Load(kI32, lanes.positions);
  // Entries are placed a step late, while the next ones are being worked out.
  HWY_ALIGN uint16_t entries[kLanes16];
  Store(BitCast(kU16, spare_place), kU16, entries);

  for (bool has_more = true; has_more;) {
    Window window = WindowAt(lanes.strings, lanes.positions);
    I32 bits_left = Min(Sub(lanes.end, position), Set(kI32, kBitsPerRefill));
    // Running on regardless keeps the decision to wait out of the chain from codeword to codeword.
    State ahead = state;
    HWY_UNROLL(1)
    for (int step = 0; step < kStepsPerRefill; ++step) {
      const Symbol symbol = ahead.Read(window);
      Advance(window, And(BitCast(kU32, symbol.length), Set(kU32, 31)));
      const I32 next_place = Add(place, symbol.distance);
      bits_left = Sub(bits_left, symbol.length);
      const I32 blocked = Or3(bits_left, Sub(last_place, next_place), symbol.validity);
      const auto waits = Lt(blocked, Zero(kI32));
      position = IfThenElse(waits, position, Add(position, symbol.length));
      place = IfThenElse(waits, place, next_place);
      state.TakeUnless(waits, ahead);
      // A lane waits until the refill once it is blocked, or once the window has failed to keep up.
      bits_left = OrAnd(bits_left, Or(blocked, Sub(Set(kI32, 31), symbol.length)),
                        Set(kI32, INT32_MIN / 2));

      Place(entries, lists);
      Store(BitCast(kU16,
                    Or(ShiftLeft<16>(symbol.value), IfThenElse(waits, spare_place, next_place))),
            kU16, entries);
    }
    const auto moved = Gt(position, Load(kI32, lanes.positions));
    has_more = !AllFalse(kI32, And(And(moved, Lt(place, last_place)), Lt(position, lanes.end)));
    Store(position, kI32, lanes.positions);
  }
  Place(entries, lists);
  last_state = state;
  return place;
}

// The lanes that stopped only because their next symbol lies past last_place.
HWY_INLINE uint64_t LanesThatGoOn(const Lanes& lanes, AcState state, I32 place, I32 last_place) {
  const Symbol next = state.Read(WindowAt(lanes.strings, lanes.positions));
  const I32 bits_left = Sub(Sub(lanes.end, Load(kI32, lanes.positions)), next.length);
  return BitsOf(kI32, And(Gt(Add(place, next.distance), last_place),
                          Gt(Or(bits_left, next.validity), Set(kI32, -1))));
}

inline uint32_t ReadLists(std::span<const CodedString> strings, int positions,
                          LevelReader::Space space) {
  int16_t* const lists = space.lists;
  Lanes lanes;
  HWY_ALIGN int32_t ends[kLanes32];
  HWY_ALIGN int32_t blocks[kLanes32];
  for (size_t lane = 0; lane < kLanes32; ++lane) {
    const bool is_used = lane < strings.size();
    const CodedString& string = strings[is_used ? lane : 0];
    lanes.strings[lane] = string.bytes.data();
    lanes.positions[lane] = 0;
    ends[lane] = is_used ? static_cast<int32_t>(8 * string.bytes.size()) : 0;
    blocks[lane] = string.blocks;
    if (is_used) std::fill_n(lists + lane * LevelReader::kListStride, positions * string.blocks, 0);
  }
  const I32 before_list =
      Sub(Mul(Iota(kI32, 0), Set(kI32, LevelReader::kListStride)), Set(kI32, 1));
  const I32 last_dc = Add(before_list, Load(kI32, blocks));
  const I32 last_ac = Add(before_list, Mul(Load(kI32, blocks), Set(kI32, positions)));
  lanes.end = Load(kI32, ends);
  lanes.spare_place = Add(last_ac, Set(kI32, 1));
  lanes.lists = lists;

  HWY_ALIGN int32_t missing_dc_values[kLanes32];
  DcState dc{Set(kU32, kFirstDcContext), Zero(kI32), Zero(kI32)};
  Store(Sub(last_dc, ReadSymbols(lanes, dc, before_list, last_dc)), kI32, missing_dc_values);
  AcState ac{Set(kU32, kFirstRunContext), Set(kU32, kFirstLevelContext)};
  const I32 place = ReadSymbols(lanes, ac, last_dc, last_ac);
  Store(place, kI32, space.last_places);
  const uint64_t go_on = positions < 64 ? LanesThatGoOn(lanes, ac, place, last_ac) : 0;

  uint32_t invalid = 0;
  for (size_t lane = 0; lane < strings.size(); ++lane) {
    BitReader rest(strings[lane].bytes);
    rest.Skip(lanes.positions[lane]);
    const bool ends_well = (go_on >> lane & 1) != 0 || rest.RestIsZero();
    if (missing_dc_values[lane] != 0 || !ends_well) invalid |= 1U << lane;
  }
  return invalid;
}

inline LevelReader::Kernel Kernel() { return {.lanes = kLanes32, .read = ReadLists}; }

}  // namespace kiln::prores::HWY_NAMESPACE::in_lanes
HWY_AFTER_NAMESPACE();

#endif
