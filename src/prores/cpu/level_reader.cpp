#include "prores/cpu/level_reader.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "prores/cpu/level_reader.cpp"
#include <hwy/foreach_target.h>

#include "prores/cpu/codebooks-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::prores::HWY_NAMESPACE {
namespace {

// Each lane holds 128 bits of its string, so no gathers are needed. All lanes are refilled together
// after this many coefficients, and one that runs dry sooner waits.
constexpr int kStepsPerRefill = 12;
constexpr int kBitsPerRefill = 128 - 7;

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

// The run and the level before, which choose the next codebooks.
struct Contexts {
  U32 run;
  U32 level;
};

struct Lanes {
  I32 position;
  I32 place;  // In the lists, of the coefficient before.
  I32 last_place;
  Contexts contexts;

  // Decodes a coefficient in each lane that can, and returns entries for Place. A lane that cannot
  // writes past its list, and leaves bits_left negative until the next refill. `latest` goes on
  // regardless, which keeps that decision out of the chain from one codeword to the next.
  HWY_INLINE U32 Step(Window& window, I32& bits_left, Contexts& latest) {
    const auto [new_run, run_length] = RunCodes(latest.run).Read(window[0]);
    const U32 rest = ShiftLeftInto(window[0], window[1], run_length);
    const auto [new_level, level_length] = LevelCodes(latest.level).Read(rest);
    const I32 length = BitCast(kI32, Add(Add(run_length, Set(kU32, 1)), level_length));
    const I32 new_place = Add(Add(place, Set(kI32, 1)), BitCast(kI32, new_run));
    const I32 sign = BroadcastSignBit(BitCast(kI32, Shl(rest, level_length)));
    const I32 value = Sub(Xor(Add(BitCast(kI32, new_level), Set(kI32, 1)), sign), sign);

    // Any of these is negative in a lane that cannot go on.
    bits_left = Sub(bits_left, length);
    const I32 zeros_to_spare =
        Sub(BitCast(kI32, ShiftRight<31 - kMaxLeadingZeros>(Min(window[0], rest))), Set(kI32, 1));
    const I32 blocked = Or3(bits_left, Sub(last_place, new_place), zeros_to_spare);
    const auto waits = Lt(blocked, Zero(kI32));
    position = IfThenElse(waits, position, Add(position, length));
    place = IfThenElse(waits, place, new_place);
    latest = {new_run, new_level};
    contexts = {IfThenElse(RebindMask(kU32, waits), contexts.run, new_run),
                IfThenElse(RebindMask(kU32, waits), contexts.level, new_level)};

    // The window moves by at most 31 bits, so after a longer pair the lane waits too.
    bits_left = OrAnd(bits_left, Or(blocked, Sub(Set(kI32, 31), length)), Set(kI32, INT32_MIN / 2));
    Advance(window, And(BitCast(kU32, length), Set(kU32, 31)));
    return BitCast(kU32, Or(ShiftLeft<16>(value),
                            IfThenElse(waits, Add(last_place, Set(kI32, 1)), new_place)));
  }
};

void ReadAc(std::span<const CodedString> strings, int32_t* positions, int16_t* lists) {
  std::array<const uint8_t*, kLanes32> data;
  HWY_ALIGN int32_t ends[kLanes32];
  HWY_ALIGN int32_t blocks[kLanes32];
  for (size_t lane = 0; lane < kLanes32; ++lane) {
    const bool is_used = lane < strings.size();
    const CodedString& string = strings[is_used ? lane : 0];
    data[lane] = string.bytes.data();
    ends[lane] = is_used ? static_cast<int32_t>(8 * string.bytes.size()) : 0;
    blocks[lane] = string.blocks;
  }
  const I32 before_list =
      Sub(Mul(Iota(kI32, 0), Set(kI32, LevelReader::kListStride)), Set(kI32, 1));
  Lanes lanes{.position = Load(kI32, positions),
              .place = Add(before_list, Load(kI32, blocks)),
              .last_place = Add(before_list, ShiftLeft<6>(Load(kI32, blocks))),
              .contexts = {Set(kU32, kFirstRunContext), Set(kU32, kFirstLevelContext)}};

  // Entries are placed a step late, while the next ones are being worked out.
  HWY_ALIGN uint16_t entries[kLanes16];
  Store(BitCast(kU16, Add(lanes.last_place, Set(kI32, 1))), kU16, entries);
  for (bool moved = true; moved;) {
    Window window = WindowAt(data, positions);
    I32 bits_left = Min(Sub(Load(kI32, ends), lanes.position), Set(kI32, kBitsPerRefill));
    Contexts latest = lanes.contexts;
    HWY_UNROLL(1)
    for (int step = 0; step < kStepsPerRefill; ++step) {
      const U32 next = lanes.Step(window, bits_left, latest);
      Place(entries, lists);
      Store(BitCast(kU16, next), kU16, entries);
    }
    moved = !AllTrue(kI32, Eq(lanes.position, Load(kI32, positions)));
    Store(lanes.position, kI32, positions);
  }
}

}  // namespace

LevelReader::Kernel LevelKernel() { return {kLanes32, ReadAc}; }

}  // namespace kiln::prores::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::prores {
namespace {

bool ReadDcValues(BitReader& reader, std::span<int16_t> values) {
  DcCoder coder;
  for (int16_t& value : values) {
    value = static_cast<int16_t>(coder.Read(reader));
    if (reader.left() < 0) return false;
  }
  return true;
}

}  // namespace

HWY_EXPORT(LevelKernel);

LevelReader::LevelReader(const Simd& simd)
    : kernel_(KILN_DISPATCH(simd, LevelKernel)()), lists_(kernel_.lanes * kListStride) {}

uint32_t LevelReader::Read(std::span<const CodedString> strings) {
  alignas(kCacheLine) int32_t positions[kMaxLanes] = {};
  uint32_t invalid = 0;
  for (size_t lane = 0; lane < strings.size(); ++lane) {
    const CodedString& string = strings[lane];
    const std::span list(&lists_[lane * kListStride], 64 * string.blocks);
    std::ranges::fill(list, 0);
    // Grey pictures may leave their chroma empty.
    if (string.bytes.empty() && string.component != 0) continue;
    BitReader reader(string.bytes);
    if (!ReadDcValues(reader, list.first(string.blocks))) invalid |= 1U << lane;
    positions[lane] = reader.position() + std::min(reader.left(), 0);
  }
  kernel_.read_ac(strings, positions, lists_.data());
  for (size_t lane = 0; lane < strings.size(); ++lane) {
    BitReader rest(strings[lane].bytes);
    rest.Skip(positions[lane]);
    if (!rest.RestIsZero()) invalid |= 1U << lane;
  }
  return invalid;
}

}  // namespace kiln::prores
#endif
