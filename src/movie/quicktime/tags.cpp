#include "movie/quicktime/tags.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "base/error.hpp"
#include "movie/quicktime/text.hpp"

namespace kiln::movie {
namespace {

using Tags = std::map<std::string, std::string>;

constexpr char kCopyrightSign = '\xA9';  // It starts the type of every atom of text.
constexpr std::string_view kCreationTime = "creation_time";
constexpr size_t kLongestKey = 256;

// The kinds of value in a list.
constexpr uint32_t kUtf8 = 1;
constexpr uint32_t kSignedNumber = 21;
constexpr uint32_t kUnsignedNumber = 22;
constexpr uint32_t kFloat = 23;
constexpr uint32_t kDouble = 24;

struct Name {
  std::string_view code;
  std::string_view key;
};

constexpr Name kNames[] = {
    {"nam", "title"},      {"ART", "artist"},     {"aut", "author"},
    {"alb", "album"},      {"cmt", "comment"},    {"des", "description"},
    {"cpy", "copyright"},  {"day", "date"},       {"gen", "genre"},
    {"key", "keywords"},   {"xyz", "location"},   {"mak", "make"},
    {"mod", "model"},      {"swr", "encoder"},    {"too", "encoder"},
    {"com", "composer"},   {"wrt", "composer"},   {"dir", "director"},
    {"prd", "producer"},   {"PRD", "producer"},   {"inf", "information"},
    {"enc", "encoded_by"}, {"prf", "performers"}, {"src", "original_source"}};

// Empty for an atom that is no tag.
std::string KeyOf(const std::string& type) {
  if (type[0] != kCopyrightSign)
    return type == "cprt" ? "copyright" : type == "desc" ? "description" : "";
  const Name* name = std::ranges::find(kNames, type.substr(1), &Name::code);
  return name != std::end(kNames) ? std::string(name->key) : Printable(type.substr(1));
}

// Empty for a picture or for other bytes.
std::string ValueOf(const Atom& item) {
  Fields data = item.Find("data").Load(kMaxLabelBytes);
  const uint32_t kind = data.U32();
  const size_t size = data.Skip(4).left();
  if (kind == kUtf8) return ToUtf8(data.Letters(size));
  if (size == 0 || size > 8) return "";
  const uint64_t bits = data.Next(size);
  const size_t unused = 64 - 8 * size;
  if (kind == kSignedNumber) return Text(static_cast<int64_t>(bits << unused) >> unused);
  if (kind == kFloat) return std::to_string(std::bit_cast<float>(static_cast<uint32_t>(bits)));
  if (kind == kDouble) return std::to_string(std::bit_cast<double>(bits));
  return kind == kUnsignedNumber ? Text(bits) : "";
}

void ReadList(Atom meta, Tags& tags) {
  // In MP4 this atom has a version, and in QuickTime it has none.
  if (meta.Load(kVersionBytes).U32() == 0) meta = meta.After(kVersionBytes);
  std::vector<std::string> keys;
  meta.Find("keys").After(8).ForEachChild(
      [&](const Atom& key) { keys.push_back(ToUtf8(key.Load(kLongestKey).Letters(kLongestKey))); });
  meta.Find("ilst").ForEachChild([&](const Atom& item) {
    const auto number = LoadBig<uint32_t>(reinterpret_cast<const uint8_t*>(item.type().data()));
    tags[number - 1 < keys.size() ? keys[number - 1] : KeyOf(item.type())] = ValueOf(item);
  });
}

void WriteList(const std::vector<kiln_tag>& tags, AtomWriter& out) {
  out.Add("hdlr", [&] {
    out.U32(0, 0);
    out.Letters("mdta");
    out.Zeros(14);
  });
  out.Add("keys", [&] {
    out.U32(0, tags.size());
    for (const kiln_tag& tag : tags) out.Add("mdta", [&] { out.Letters(tag.key); });
  });
  out.Add("ilst", [&] {
    for (size_t i = 0; i < tags.size(); ++i) {
      std::string number(4, 0);
      StoreBig(reinterpret_cast<uint8_t*>(number.data()), static_cast<uint32_t>(i + 1));
      out.Add(number, [&] {
        out.Add("data", [&] {
          out.U32(kUtf8, 0);
          out.Letters(tags[i].value);
        });
      });
    }
  });
}

}  // namespace

std::string ReadShortText(const Atom& atom) {
  Fields fields = atom.Load(4 + UINT16_MAX);
  const size_t size = fields.U16();
  return ToUtf8(fields.Skip(2).Letters(size));
}

void WriteShortText(std::string_view text, AtomWriter& out) {
  text = text.substr(0, UINT16_MAX);
  out.U16(text.size(), kUndeterminedLanguage);
  out.Letters(text);
}

void ReadTags(const Atom& moov, Labels& labels) {
  Tags tags;
  Fields header = moov.Find("mvhd").Load();
  if (const uint64_t created = header.Next(header.U32() >> 24 == 1 ? 8 : 4); created != 0)
    tags[std::string(kCreationTime)] = DateText(created);
  moov.Find("udta").ForEachChild([&](const Atom& child) {
    if (child.type()[0] == kCopyrightSign) tags.emplace(KeyOf(child.type()), ReadShortText(child));
    if (child.type() == "meta") ReadList(child, tags);
    if (child.type() == "chpl") labels.info.unread |= KILN_UNREAD_CHAPTERS;
  });
  ReadList(moov.Find("meta"), tags);
  for (const auto& [key, value] : tags) {
    if (!key.empty() && !value.empty())
      labels.tags.push_back({labels.Keep(key), labels.Keep(value)});
  }
}

std::string ReadTitle(const Atom& trak) {
  return ToUtf8(trak.Find("udta").Find("name").Load(UINT16_MAX).Letters(UINT16_MAX));
}

uint64_t CreationTimeOf(const Labels& labels) {
  const auto found = std::ranges::find(labels.tags, kCreationTime, &kiln_tag::key);
  return found != labels.tags.end() ? DateSeconds(found->value).value_or(0) : 0;
}

void WriteTags(const Labels& labels, AtomWriter& out) {
  std::vector<kiln_tag> listed;
  AtomWriter usual;
  for (const kiln_tag& tag : labels.tags) {
    const Name* name = std::ranges::find(kNames, std::string_view(tag.key), &Name::key);
    if (name != std::end(kNames) && std::string_view(tag.value).size() <= UINT16_MAX) {
      usual.Add(kCopyrightSign + std::string(name->code),
                [&] { WriteShortText(tag.value, usual); });
    } else if (*tag.key != 0 && (tag.key != kCreationTime || !DateSeconds(tag.value))) {
      listed.push_back(tag);
    }
  }
  if (!usual.bytes().empty()) out.Add("udta", [&] { out.Append(usual.bytes()); });
  if (!listed.empty()) out.Add("meta", [&] { WriteList(listed, out); });
}

void WriteTitle(std::string_view title, AtomWriter& out) {
  if (!title.empty()) out.Add("udta", [&] { out.Add("name", [&] { out.Letters(title); }); });
}

}  // namespace kiln::movie
