#include "movie/quicktime/atoms.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"

namespace kiln::movie {

uint64_t Fields::Next(size_t width) {
  uint64_t value = 0;
  for (size_t i = 0; i < width; ++i) value = value << 8 | (left() > 0 ? bytes_[position_++] : 0);
  return value;
}

std::string Fields::Letters(size_t count) {
  const Bytes taken = Bytes(bytes_).subspan(position_, std::min(count, left()));
  Skip(count);
  return {taken.begin(), taken.end()};
}

Fields& Fields::Skip(size_t count) {
  position_ += std::min(count, left());
  return *this;
}

Atom Atom::After(uint64_t count) const {
  Atom rest = *this;
  rest.body_ += std::min(count, size());
  return rest;
}

Atom Atom::ChildAt(uint64_t offset) const {
  std::array<uint8_t, kAtomHeaderBytes> header{};
  if (offset + header.size() > end_ || source_->Read(offset, header) < header.size()) return {};
  Atom child = *this;
  child.type_.assign(&header[4], header.data() + header.size());
  child.offset_ = offset;
  child.body_ = offset + header.size();
  uint64_t size = LoadBig<uint32_t>(header.data());
  // A size of 1 says that the real one follows, and 0 that the atom runs to the end.
  if (size == 1) {
    size = child.Load(8).Next(8);
    child.body_ += 8;
  } else if (size == 0) {
    size = end_ - offset;
  }
  if (size < child.body_ - offset || child.body_ > end_) return {};
  child.is_cut_ = size > end_ - offset;
  child.end_ = child.is_cut_ ? end_ : offset + size;
  return child;
}

Atom Atom::Find(std::string_view type) const {
  Atom child = ChildAt(body_);
  while (child && child.type_ != type) child = ChildAt(child.end_);
  return child;
}

void Atom::ForEachChild(FunctionRef<void(const Atom&)> visit) const {
  for (Atom child = ChildAt(body_); child; child = ChildAt(child.end_)) visit(child);
}

Fields Atom::Load(size_t most) const {
  if (size() == 0) return Fields({});
  return Fields(source_->Load(body_, static_cast<size_t>(std::min<uint64_t>(most, size()))));
}

void Atom::CheckRows(uint64_t count, size_t row_bytes) const {
  if (count * row_bytes > size()) {
    Fail(KILN_ERROR_CORRUPT, "the table ", Printable(type_), " claims ", count,
         " entries, more than its ", size(), " bytes hold");
  }
}

void Atom::ForEachRow(uint64_t count, size_t row_bytes, FunctionRef<void(Fields&)> visit) const {
  constexpr uint64_t kRowsARead = 4096;
  CheckRows(count, row_bytes);
  for (uint64_t first = 0; first < count; first += kRowsARead) {
    const auto bytes = static_cast<size_t>(std::min(count - first, kRowsARead) * row_bytes);
    Fields rows = After(first * row_bytes).Load(bytes);
    if (rows.left() < bytes) Fail(KILN_ERROR_CORRUPT, "the file is cut off in its index");
    while (rows.left() > 0) visit(rows);
  }
}

std::string Printable(std::string code) {
  std::ranges::replace_if(code, [](char c) { return c < ' ' || c > '~'; }, '?');
  return code;
}

void AtomWriter::Put(uint64_t value, size_t width) {
  for (size_t i = width; i-- > 0;) bytes_.push_back(static_cast<uint8_t>(value >> 8 * i));
}

void AtomWriter::Add(std::string_view type, FunctionRef<void()> body) {
  const size_t start = bytes_.size();
  U32(0);
  Letters(type);
  body();
  if (bytes_.size() - start > INT32_MAX) Fail(KILN_ERROR_OVER_LIMIT, "the index is over 2 GiB");
  StoreBig(&bytes_[start], static_cast<uint32_t>(bytes_.size() - start));
}

}  // namespace kiln::movie
