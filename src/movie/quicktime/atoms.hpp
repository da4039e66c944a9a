// A QuickTime file is a tree of atoms: each is a size, a type of four characters, and a body of
// big-endian fields or of more atoms.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/function_ref.hpp"
#include "movie/storage.hpp"

namespace kiln::movie {

inline constexpr size_t kAtomHeaderBytes = 8;
// A version byte and 24 bits of flags start most bodies.
inline constexpr size_t kVersionBytes = 4;

// Reads a body's fields in turn. Past its end they are zero, which most labels take for absent.
class Fields {
 public:
  explicit Fields(std::vector<uint8_t> bytes) : bytes_(std::move(bytes)) {}

  uint64_t Next(size_t width);
  uint8_t U8() { return static_cast<uint8_t>(Next(1)); }
  uint16_t U16() { return static_cast<uint16_t>(Next(2)); }
  uint32_t U32() { return static_cast<uint32_t>(Next(4)); }
  int32_t I32() { return static_cast<int32_t>(Next(4)); }
  std::string Letters(size_t count);
  Fields& Skip(size_t count);
  [[nodiscard]] size_t left() const { return bytes_.size() - position_; }

 private:
  std::vector<uint8_t> bytes_;
  size_t position_ = 0;
};

// Where an atom lies. Nothing is read until it is asked for, since an index may take megabytes. An
// absent atom has no children and no fields, so lookups can be chained.
class Atom {
 public:
  Atom() = default;
  // The whole file, as the parent of its atoms.
  explicit Atom(const Source& source) : source_(&source), end_(source.size()) {}

  explicit operator bool() const { return source_ != nullptr; }
  [[nodiscard]] const std::string& type() const { return type_; }
  [[nodiscard]] const Source& source() const { return *source_; }
  // In the file: where its header starts, where its body does, and where it ends.
  [[nodiscard]] uint64_t offset() const { return offset_; }
  [[nodiscard]] uint64_t body() const { return body_; }
  [[nodiscard]] uint64_t end() const { return end_; }
  [[nodiscard]] uint64_t size() const { return end_ - body_; }
  // Whether it claims more bytes than its parent has.
  [[nodiscard]] bool is_cut() const { return is_cut_; }

  // The same atom without the first bytes of its body.
  [[nodiscard]] Atom After(uint64_t count) const;
  [[nodiscard]] Atom ChildAt(uint64_t offset) const;
  [[nodiscard]] Atom Find(std::string_view type) const;
  void ForEachChild(FunctionRef<void(const Atom&)> visit) const;
  // Up to this many bytes of the body.
  [[nodiscard]] Fields Load(size_t most = 256) const;

  // For a body that starts with a table of `count` rows. Both refuse one that it cannot hold.
  void CheckRows(uint64_t count, size_t row_bytes) const;
  void ForEachRow(uint64_t count, size_t row_bytes, FunctionRef<void(Fields&)> visit) const;

 private:
  const Source* source_ = nullptr;
  std::string type_;
  uint64_t offset_ = 0;
  uint64_t body_ = 0;
  uint64_t end_ = 0;
  bool is_cut_ = false;
};

// A code from a file, made fit for a message.
std::string Printable(std::string code);

class AtomWriter {
 public:
  // Each takes any number of values.
  void U8(auto... values) { (Put(static_cast<uint64_t>(values), 1), ...); }
  void U16(auto... values) { (Put(static_cast<uint64_t>(values), 2), ...); }
  void U32(auto... values) { (Put(static_cast<uint64_t>(values), 4), ...); }
  void U64(auto... values) { (Put(static_cast<uint64_t>(values), 8), ...); }
  void Put(uint64_t value, size_t width);
  void Zeros(size_t count) { bytes_.resize(bytes_.size() + count); }
  void Letters(std::string_view text) { bytes_.insert(bytes_.end(), text.begin(), text.end()); }
  void Append(Bytes bytes) { bytes_.insert(bytes_.end(), bytes.begin(), bytes.end()); }

  // Writes an atom around whatever `body` writes.
  void Add(std::string_view type, FunctionRef<void()> body);

  [[nodiscard]] Bytes bytes() const { return bytes_; }

 private:
  std::vector<uint8_t> bytes_;
};

}  // namespace kiln::movie
