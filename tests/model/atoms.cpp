#include "model/atoms.hpp"

#include <set>

#include "model/require.hpp"

namespace kiln::model {
namespace {

std::vector<Atom> ParseChildren(std::string_view bytes) {
  static const std::set<std::string> kParents{"moov", "trak", "mdia", "minf", "stbl",
                                              "edts", "dinf", "moof", "traf"};
  std::vector<Atom> atoms;
  while (!bytes.empty()) {
    Require(bytes.size() >= 8, "an atom's header is cut off");
    const Atom header{.body = std::string(bytes.substr(0, 16))};
    const size_t header_size = header.Field(0) == 1 ? 16 : 8;
    uint64_t size = header_size == 16 ? header.Field(8, 8) : header.Field(0);
    if (size == 0) size = bytes.size();
    Require(size >= header_size && size <= bytes.size(), "an atom's size is wrong");
    Atom& atom = atoms.emplace_back(Atom{std::string(bytes.substr(4, 4))});
    const std::string_view body = bytes.substr(header_size, size - header_size);
    if (kParents.contains(atom.type)) {
      atom.children = ParseChildren(body);
    } else {
      atom.body = body;
    }
    bytes.remove_prefix(size);
  }
  return atoms;
}

std::string Joined(const Atom& atom) {
  std::string body = atom.body;
  for (const Atom& child : atom.children) body += Joined(child);
  return atom.type.empty() ? body : Words({body.size() + 8}) + atom.type + body;
}

}  // namespace

std::string Words(std::initializer_list<uint64_t> values) {
  std::string bytes;
  for (const uint64_t value : values) {
    for (const int shift : {24, 16, 8, 0}) bytes += static_cast<char>(value >> shift);
  }
  return bytes;
}

Atom Atom::Parse(std::span<const uint8_t> file) {
  return {.children = ParseChildren({reinterpret_cast<const char*>(file.data()), file.size()})};
}

std::vector<uint8_t> Atom::Write() const {
  const std::string bytes = Joined(*this);
  return {bytes.begin(), bytes.end()};
}

std::vector<Atom*> Atom::All(const std::string& wanted) {
  std::vector<Atom*> found;
  for (Atom& child : children) {
    if (child.type == wanted) found.push_back(&child);
    for (Atom* deeper : child.All(wanted)) found.push_back(deeper);
  }
  return found;
}

Atom& Atom::First(const std::string& wanted) { return *All(wanted).at(0); }

std::vector<std::string> Atom::Types() const {
  std::vector<std::string> types;
  types.reserve(children.size());
  for (const Atom& child : children) types.push_back(child.type);
  return types;
}

uint64_t Atom::Field(size_t offset, size_t width) const {
  uint64_t value = 0;
  for (size_t i = 0; i < width; ++i) value = value << 8 | static_cast<uint8_t>(body.at(offset + i));
  return value;
}

void Atom::Extend(const Atom& extension) {
  constexpr size_t kFixedBytes = 86;
  Atom& table = First("stsd");
  const std::string added = Joined(extension);
  table.body.replace(8, 4, Words({table.Field(8) + added.size()}));
  table.body.insert(8 + kFixedBytes, added);
}

void Atom::SetEdits(const std::vector<std::pair<uint64_t, int64_t>>& edits) {
  Atom list{"elst", Words({0, edits.size()})};
  for (const auto& [duration, start] : edits)
    list.body += Words({duration, static_cast<uint64_t>(start), 1 << 16});
  std::erase_if(children, [](const Atom& child) { return child.type == "edts"; });
  children.insert(children.begin() + 1, {.type = "edts", .children = {list}});
}

}  // namespace kiln::model
