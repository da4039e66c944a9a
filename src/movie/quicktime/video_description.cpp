#include "movie/quicktime/video_description.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

#include "picture/color.hpp"
#include "prores/syntax/tables.hpp"

namespace kiln::movie {
namespace {

// In a description's body.
constexpr size_t kSizeAt = 24;
constexpr size_t kDepthAt = 74;
constexpr size_t kExtensionsAt = 78;

constexpr double kFixedOne = 1 << 16;
constexpr double kDegree = std::numbers::pi / 180;

// The graphics modes of a `vmhd` atom, by kiln_alpha_mode. Apple's own files with straight alpha
// have the mode of those without.
constexpr uint16_t kGraphicsModes[] = {0x40, 0x102, 0x101};

Atom Extensions(const Atom& description) { return description.After(kExtensionsAt); }

// A description may have two `colr` atoms, one with codes and one with a profile.
Atom FindColor(const Atom& description, std::initializer_list<std::string_view> kinds) {
  Atom found;
  Extensions(description).ForEachChild([&](const Atom& child) {
    if (!found && child.type() == "colr" &&
        std::ranges::count(kinds, child.Load(4).Letters(4)) != 0)
      found = child.After(4);
  });
  return found;
}

kiln_color ReadColor(const Atom& description) {
  const auto code = [](uint32_t stated) { return stated <= UINT8_MAX ? stated : 0; };
  Fields codes = FindColor(description, {"nclc", "nclx"}).Load();
  const kiln_color color{code(codes.U16()), code(codes.U16()), code(codes.U16())};
  const bool is_full = FindColor(description, {"nclx"}).Load().Skip(6).U8() >= 0x80;
  return Merge(color, {.range = is_full ? KILN_RANGE_FULL : KILN_RANGE_UNKNOWN});
}

kiln_field_order ReadFieldOrder(const Atom& description, kiln_field_order otherwise) {
  Fields fields = Extensions(description).Find("fiel").Load();
  const uint8_t count = fields.U8();
  const uint8_t order = fields.U8();
  if (count == 1) return KILN_PROGRESSIVE;
  if (count == 2 && IsOneOf(order, {1, 9})) return KILN_TOP_FIELD_FIRST;
  return count == 2 && IsOneOf(order, {6, 14}) ? KILN_BOTTOM_FIELD_FIRST : otherwise;
}

kiln_aperture ReadAperture(const Atom& description) {
  Fields fields = Extensions(description).Find("clap").Load();
  const auto next = [&] { return kiln_fraction{fields.I32(), fields.U32()}; };
  const kiln_aperture aperture{next(), next(), next(), next()};
  const bool is_valid = aperture.width.numerator > 0 && aperture.height.numerator > 0 &&
                        aperture.width.denominator != 0 && aperture.height.denominator != 0;
  return is_valid ? aperture : kiln_aperture{};
}

double SideOf(const kiln_fraction& clean, uint32_t whole) {
  return clean.numerator > 0 && clean.denominator != 0 ? 1.0 * clean.numerator / clean.denominator
                                                       : whole;
}

// Without a `pasp` atom, the track's size on the screen and its matrix can stretch the picture.
void ReadAspect(const Track& video, const Atom& description, kiln_stream_info& stream) {
  Fields stated = Extensions(description).Find("pasp").Load();
  uint64_t across = stated.U32();
  uint64_t down = stated.U32();
  if (across == 0 || down == 0) {
    const kiln_aperture clean = ReadAperture(description);
    const auto scale = [&](int i) {
      return std::hypot(video.matrix[i], video.matrix[i + 1]) / kFixedOne;
    };
    const auto pixels = [](double size) {
      return static_cast<uint64_t>(std::min(size + 0.5, 65535.0));
    };
    across =
        pixels(video.width / kFixedOne * scale(0)) * pixels(SideOf(clean.height, stream.height));
    down = pixels(video.height / kFixedOne * scale(2)) * pixels(SideOf(clean.width, stream.width));
    if (across == 0 || down == 0 || across == down) return;
  }
  const uint64_t common = std::gcd(across, down);
  stream.aspect_numerator = static_cast<uint32_t>(across / common);
  stream.aspect_denominator = static_cast<uint32_t>(down / common);
}

kiln_hdr_levels ReadHdrLevels(const Atom& description) {
  kiln_hdr_levels hdr{};
  Fields display = Extensions(description).Find("mdcv").Load();
  for (auto& point : hdr.chromaticities)
    std::ranges::generate(point, [&] { return display.U16(); });
  hdr.max_luminance = display.U32();
  hdr.min_luminance = display.U32();
  Fields light = Extensions(description).Find("clli").Load();
  hdr.max_content = light.U16();
  hdr.max_average = light.U16();
  return hdr;
}

void WriteColor(const Labels& labels, AtomWriter& out) {
  const kiln_color& color = labels.stream.color;
  const auto code = [](uint32_t known) { return IsKnown(known) ? known : 2; };
  // Only MP4's kind of the atom can say that the range is full.
  const bool is_full = color.range == KILN_RANGE_FULL;
  out.Add("colr", [&] {
    out.Letters(is_full ? "nclx" : "nclc");
    out.U16(code(color.primaries), code(color.transfer), code(color.matrix));
    if (is_full) out.U8(0x80);
  });
  if (!labels.icc_profile.empty()) {
    out.Add("colr", [&] {
      out.Letters("prof");
      out.Append(labels.icc_profile);
    });
  }
  if (labels.info.gamma != 0)
    out.Add("gama", [&] { out.U32(std::lround(labels.info.gamma * kFixedOne)); });
  if (*labels.info.log_curve != 0) out.Add("logs", [&] { out.Letters(labels.info.log_curve); });
}

void WriteHdrLevels(const kiln_hdr_levels& hdr, AtomWriter& out) {
  if (hdr.max_luminance != 0) {
    out.Add("mdcv", [&] {
      for (const auto& point : hdr.chromaticities) out.U16(point[0], point[1]);
      out.U32(hdr.max_luminance, hdr.min_luminance);
    });
  }
  if (hdr.max_content != 0 || hdr.max_average != 0)
    out.Add("clli", [&] { out.U16(hdr.max_content, hdr.max_average); });
}

std::pair<uint32_t, uint32_t> AspectOf(const kiln_stream_info& stream) {
  if (stream.aspect_numerator == 0 || stream.aspect_denominator == 0) return {1, 1};
  return {stream.aspect_numerator, stream.aspect_denominator};
}

}  // namespace

kiln_profile ProfileOf(const Atom& description) {
  for (int number = KILN_PROFILE_PROXY; number <= KILN_PROFILE_4444_XQ; ++number) {
    const auto profile = static_cast<kiln_profile>(number);
    if (description.type() == prores::Profile::Of(profile).fourcc) return profile;
  }
  return KILN_PROFILE_UNKNOWN;
}

kiln_stream_info ReadStream(const Track& video, const Atom& description,
                            kiln_field_order otherwise) {
  const kiln_profile profile = ProfileOf(description);
  Fields size = description.After(kSizeAt).Load(4);
  kiln_stream_info stream{
      .struct_size = sizeof stream,
      .codec = profile != KILN_PROFILE_UNKNOWN ? KILN_CODEC_PRORES : kiln_codec{},
      .width = size.U16(),
      .height = size.U16(),
      .color = ReadColor(description),
      .profile = profile,
      .field_order = ReadFieldOrder(description, otherwise),
      .is_opaque = description.After(kDepthAt).Load(2).U16() == 24 ? 1U : 0U};
  ReadAspect(video, description, stream);
  return stream;
}

void ReadPictureLabels(const Track& video, Labels& labels) {
  kiln_movie_info& info = labels.info;
  const Atom& description = video.descriptions.front();
  const Atom extensions = Extensions(description);
  info.clean_aperture = ReadAperture(description);
  info.hdr = ReadHdrLevels(description);
  const double gamma = std::round(extensions.Find("gama").Load().U32() * 1e4 / kFixedOne) / 1e4;
  info.gamma = gamma < 100 ? gamma : 0;
  const std::string curve = extensions.Find("logs").Load().Letters(SIZE_MAX);
  info.log_curve = labels.Keep(Printable(curve.substr(0, curve.find('\0'))));
  if (const Atom icc = FindColor(description, {"prof", "rICC"});
      icc && icc.size() <= kMaxLabelBytes)
    labels.icc_profile = icc.source().Load(icc.body(), static_cast<size_t>(icc.size()));
  if (extensions.Find("dvcC") || extensions.Find("dvvC")) info.unread |= KILN_UNREAD_DOLBY_VISION;
  if (extensions.Find("sv3d") || extensions.Find("vexu")) info.unread |= KILN_UNREAD_PROJECTION;

  const uint16_t mode = video.minf.Find("vmhd").Load().Skip(kVersionBytes).U16();
  for (const kiln_alpha_mode known :
       {KILN_ALPHA_PREMULTIPLIED, KILN_ALPHA_PREMULTIPLIED_WITH_WHITE}) {
    if (mode == kGraphicsModes[known]) info.alpha_mode = known;
  }
  // Mirroring changes only the matrix's first row.
  const auto [a, b, c, d] = video.matrix;
  info.is_mirrored = int64_t{a} * d < int64_t{b} * c ? 1 : 0;
  info.rotation = (std::lround(std::atan2(-1.0 * c, d) / kDegree) + 360) % 360;
}

void WriteVideoDescription(const Labels& labels, AtomWriter& out) {
  constexpr uint32_t k72Dpi = 72 << 16;
  constexpr size_t kNameBytes = 31;
  constexpr uint16_t kFieldCodes[] = {0x100, 0x209, 0x20E};
  const kiln_stream_info& stream = labels.stream;
  const prores::Profile& profile = prores::Profile::Of(stream.profile);
  const std::string_view name = profile.name;
  out.Add(profile.fourcc, [&] {
    out.U64(1);  // The data reference.
    out.U32(0, 0, 0, 0x3FF);
    out.U16(stream.width, stream.height);
    out.U32(k72Dpi, k72Dpi, 0);
    out.U16(1);
    out.U8(name.size());
    out.Letters(name);
    out.Zeros(kNameBytes - name.size());
    out.U16(stream.alpha_depth != 0 && stream.is_opaque == 0 ? 32 : 24, 0xFFFF);

    WriteColor(labels, out);
    out.Add("fiel", [&] { out.U16(kFieldCodes[stream.field_order]); });
    out.Add("pasp", [&] { out.U32(AspectOf(stream).first, AspectOf(stream).second); });
    if (const kiln_aperture& clean = labels.info.clean_aperture; clean.width.numerator > 0) {
      out.Add("clap", [&] {
        for (const kiln_fraction& part : {clean.width, clean.height, clean.x, clean.y})
          out.U32(part.numerator, std::max(part.denominator, 1U));
      });
    }
    WriteHdrLevels(labels.info.hdr, out);
  });
}

void WriteVideoHeader(const Labels& labels, AtomWriter& out) {
  out.Add("vmhd", [&] {
    out.U32(1);
    out.U16(kGraphicsModes[labels.info.alpha_mode], 0x8000, 0x8000, 0x8000);
  });
}

void WritePlacement(const Labels& labels, AtomWriter& out) {
  const kiln_movie_info& info = labels.info;
  const auto [across, down] = AspectOf(labels.stream);
  const double width =
      std::min(SideOf(info.clean_aperture.width, labels.stream.width) * across / down, 65535.0);
  const double height = std::min(SideOf(info.clean_aperture.height, labels.stream.height), 65535.0);
  const double cosine = std::cos(info.rotation % 360 * kDegree);
  const double sine = std::sin(info.rotation % 360 * kDegree);
  const double side = info.is_mirrored != 0 ? -1 : 1;
  // The turned picture is moved back to the origin.
  const auto shift = [&](double by_x, double by_y) {
    return -std::min(by_x * width, 0.0) - std::min(by_y * height, 0.0);
  };
  const auto fixed = [](double value) { return std::llround(value * kFixedOne); };
  out.U32(fixed(side * cosine), fixed(side * sine), 0, fixed(-sine), fixed(cosine), 0);
  out.U32(fixed(shift(side * cosine, -sine)), fixed(shift(side * sine, cosine)), 1 << 30);
  out.U32(fixed(width), fixed(height));
}

}  // namespace kiln::movie
