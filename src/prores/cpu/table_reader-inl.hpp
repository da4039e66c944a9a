// LevelReader's kernel for short vectors, whose few lanes cannot beat a table.
#if defined(KILN_PRORES_TABLE_READER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KILN_PRORES_TABLE_READER_INL
#undef KILN_PRORES_TABLE_READER_INL
#else
#define KILN_PRORES_TABLE_READER_INL
#endif

#include <algorithm>
#include <utility>

#include "base/simd-inl.hpp"
#include "prores/cpu/level_reader.hpp"
#include "prores/cpu/symbol_table.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::prores::HWY_NAMESPACE::by_table {

using namespace simd::HWY_NAMESPACE;

// Each symbol waits for the one before it, so a few strings take turns.
inline constexpr int kStrings = 6;

// Strings are copied back to front, and end in zeros. A little-endian load then has their bits in
// order, and a reader stops at the end by itself, since no symbol is all zeros.
inline constexpr int kStringStride = UINT16_MAX + 1 + 5 * kCacheLine;

// What a DC codeword's context and leading zeros tell. Its length is 0 if it is not valid.
struct Prefix {
  int length;
  int bias;  // Added to its bits, gives its value.
};

inline constexpr uint64_t kEnoughZeros = uint64_t{1} << (62 - kMaxDcZeros);
inline constexpr auto kDcPrefixes = [] {
  std::array<std::array<Prefix, kMaxDcZeros + 2>, kFirstDcContext + 1> prefixes{};
  for (size_t context = 0; context < prefixes.size(); ++context) {
    for (int zeros = 0; zeros <= kMaxDcZeros; ++zeros) {
      const Codeword least = kDcCodebooks[context].Decode(uint64_t{1} << (63 - zeros));
      if (!least.IsWithin(kMaxDcZeros)) continue;
      prefixes[context][zeros] = {least.length, least.value - (1 << (least.length - 1 - zeros))};
    }
  }
  return prefixes;
}();

struct Cursor {
  uint32_t bit;  // The next one, counted down from the end of the copies.
  SymbolTable::Page page;
  uint32_t place;  // The last one written in the lists.
  uint32_t last_place;
  uint32_t end_bit;
  int lane;
};

constexpr uint32_t FirstBitOf(int lane) { return 8 * kStringStride * lane; }

// To the bytes before `end`.
HWY_INLINE void CopyReversed(Bytes string, uint8_t* end) {
  constexpr Full128<uint8_t> kBytes;
  const auto order = Sub(Set(kBytes, 15), Iota(kBytes, 0));
  for (size_t i = 0; i < string.size(); i += 16)
    StoreU(TableLookupBytes(LoadU(kBytes, string.data() + i), order), kBytes, end - i - 16);
  StoreU(Zero(kBytes), kBytes, end - string.size() - 16);
}

// All but the lowest 7 bits are the string's.
template <class Word>
HWY_INLINE Word WindowAt(const uint8_t* copies_end, uint32_t bit) {
  return LoadLittle<Word>(copies_end - sizeof(Word) - bit / 8) << (bit % 8);
}

class Strings {
 public:
  Strings(std::span<const CodedString> strings, int positions, LevelReader::Space space)
      : strings_(strings),
        is_whole_(positions == 64),
        copies_end_(space.scratch + kStrings * kStringStride),
        lists_(space.lists),
        last_places_(space.last_places) {
    for (int lane = 0; lane < std::ssize(strings); ++lane) {
      const int count = positions * strings[lane].blocks;
      const uint32_t first = lane * LevelReader::kListStride;
      std::fill_n(lists_ + first, count, 0);
      CopyReversed(strings[lane].bytes, copies_end_ - lane * kStringStride);
      cursors_[lane] = {
          .bit = FirstBitOf(lane),
          .page = table_.first_page(),
          .place = first + strings[lane].blocks - 1,
          .last_place = first + count - 1,
          .end_bit = FirstBitOf(lane) + 8 * static_cast<uint32_t>(strings[lane].bytes.size()),
          .lane = lane};
      last_places_[lane] = static_cast<int32_t>(cursors_[lane].place);
    }
  }

  // Returns a bit for each string that is not valid.
  uint32_t Read() {
    ReadDcValues();
    int count = 0;
    for (size_t lane = 0; lane < strings_.size(); ++lane) {
      if ((invalid_ >> lane & 1) == 0) cursors_[count++] = cursors_[lane];
    }
    ReadLevels<kStrings>(count);
    return invalid_;
  }

 private:
  void ReadDcValues() {
    std::array<DcReader, kStrings> readers;
    const int blocks = std::ranges::max(strings_, {}, &CodedString::blocks).blocks;
    for (int block = 0; block < blocks; ++block) {
      HWY_UNROLL(6)
      for (int lane = 0; lane < kStrings; ++lane) {
        Cursor& cursor = cursors_[lane];
        const uint32_t place = lane * LevelReader::kListStride + block;
        if (lane >= std::ssize(strings_) || place > cursor.place) continue;
        const auto window = WindowAt<uint64_t>(copies_end_, cursor.bit);
        const Prefix prefix =
            kDcPrefixes[readers[lane].context()][std::countl_zero(window | kEnoughZeros)];
        if (prefix.length == 0 || cursor.bit + prefix.length > cursor.end_bit) [[unlikely]] {
          invalid_ |= 1U << lane;
          continue;
        }
        cursor.bit += prefix.length;
        const auto folded = static_cast<int>(window >> (64 - prefix.length)) + prefix.bias;
        lists_[place] = static_cast<int16_t>(readers[lane].Take(folded));
      }
    }
  }

  template <int kCount>
  void ReadLevels(int count) {
    if (count == kCount) {
      int stopped = 0;
      do {
        stopped = ReadFromTable(std::make_index_sequence<kCount>());
      } while (ReadRareSymbol(cursors_[stopped]));
      last_places_[cursors_[stopped].lane] = static_cast<int32_t>(cursors_[stopped].place);
      cursors_[stopped] = cursors_[--count];
    }
    if constexpr (kCount > 1) ReadLevels<kCount - 1>(count);
  }

  // Returns the first cursor to meet a symbol that the table lacks, or the end of its list.
  template <size_t... kIndices>
  HWY_NOINLINE int ReadFromTable(std::index_sequence<kIndices...> /*indices*/) {
    // Copies can live in registers.
    std::array cursors{cursors_[kIndices]...};
    const SymbolTable& table = table_;
    const uint8_t* const copies_end = copies_end_;
    int16_t* const lists = lists_;
    int stopped = 0;
    const auto step = [&](Cursor& cursor, int index) HWY_ATTR {
      const auto window = WindowAt<uint32_t>(copies_end, cursor.bit);
      const SymbolTable::Entry& entry = table.At(cursor.page, window);
      const uint32_t place = cursor.place + entry.distance;
      if (place > cursor.last_place) [[unlikely]] {
        stopped = index;
        return false;
      }
      cursor.place = place;
      cursor.bit += entry.length;
      cursor.page = entry.next_page;
      lists[place] = table.LevelOf(entry, window);
      return true;
    };
    while ((step(cursors[kIndices], kIndices) && ...)) {
    }
    ((cursors_[kIndices] = cursors[kIndices]), ...);
    return stopped;
  }

  // Returns false at the string's end, having checked that.
  bool ReadRareSymbol(Cursor& cursor) {
    const auto window_after = [&](int skipped) HWY_ATTR {
      return WindowAt<uint64_t>(copies_end_, cursor.bit + skipped);
    };
    const auto state = SymbolTable::State::Of(cursor.page);
    const auto [run, level, within, after] = table_.StepFrom(state, window_after);
    const int length = run.length + level.length + 1;
    const bool is_symbol = run.IsWithin(kMaxAcZeros) && level.IsWithin(kMaxAcZeros) &&
                           cursor.bit + length <= cursor.end_bit;
    if (is_symbol && cursor.place + (run.value + 1) <= cursor.last_place) {
      const bool is_negative = window_after(length - 1) >> 63 != 0;
      cursor.place += run.value + 1;
      cursor.bit += length;
      cursor.page = after.page();
      lists_[cursor.place] = static_cast<int16_t>(is_negative ? -level.value - 1 : level.value + 1);
      return true;
    }

    BitReader reader(strings_[cursor.lane].bytes);
    reader.Skip(static_cast<int>(cursor.bit - FirstBitOf(cursor.lane)));
    const bool is_over = !state.is_within_symbol && reader.left() >= 0 && reader.RestIsZero();
    const bool goes_on = is_symbol && !is_whole_;
    if (!is_over && !goes_on) invalid_ |= 1U << cursor.lane;
    return false;
  }

  const SymbolTable& table_ = SymbolTable::Get();
  std::span<const CodedString> strings_;
  bool is_whole_;
  uint8_t* copies_end_;
  int16_t* lists_;
  int32_t* last_places_;
  std::array<Cursor, kStrings> cursors_;
  uint32_t invalid_ = 0;
};

inline uint32_t ReadLists(std::span<const CodedString> strings, int positions,
                          LevelReader::Space space) {
  return Strings(strings, positions, space).Read();
}

inline LevelReader::Kernel Kernel() {
  return {kStrings, size_t{kStrings} * kStringStride, ReadLists};
}

}  // namespace kiln::prores::HWY_NAMESPACE::by_table
HWY_AFTER_NAMESPACE();

#endif
