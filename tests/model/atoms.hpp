// A QuickTime file as a plain tree of atoms, which tests inspect and change.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

namespace kiln::model {

struct Atom {
  // The file itself, which has no type. Throws if its atoms do not fill it exactly.
  static Atom Parse(std::span<const uint8_t> file);
  [[nodiscard]] std::vector<uint8_t> Write() const;

  // All that have this type, at any depth and in order. The second throws if there is none.
  std::vector<Atom*> All(const std::string& wanted);
  Atom& First(const std::string& wanted);
  [[nodiscard]] std::vector<std::string> Types() const;

  // A big-endian field of the body.
  [[nodiscard]] uint64_t Field(size_t offset, size_t width = 4) const;

  // For a track: adds an atom to its first sample description, or replaces its edit list with one
  // of these pairs of a duration and a start.
  void Extend(const Atom& extension);
  void SetEdits(const std::vector<std::pair<uint64_t, int64_t>>& edits);

  std::string type;
  std::string body;
  std::vector<Atom> children;
};

// As 32-bit big-endian fields.
std::string Words(std::initializer_list<uint64_t> values);

}  // namespace kiln::model
