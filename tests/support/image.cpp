#include "support/image.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <random>

namespace kiln::test {
namespace {

constexpr uint8_t kUntouched = 0xA5;

int LayoutOf(const kiln_picture& picture) { return static_cast<int>(picture.format >> 8); }

double SceneAt(int component, int x, int y, uint32_t seed, std::mt19937& random) {
  const double phase = seed + 2.0 * component;
  const double smooth = 0.5 + 0.2 * std::sin(x / 23.0 + phase) * std::cos(y / 31.0 - phase);
  const double edges = (x / 19 + y / 13 + component) % 3 == 0 ? 0.12 : 0;
  const double texture = (x / 40 + y / 40) % 2 == 0 ? 0.1 : 0.01;
  return smooth + edges + texture * (static_cast<double>(random()) / std::mt19937::max() - 0.5);
}

}  // namespace

const std::vector<kiln_pixel_format>& ManyFormats() {
  static const std::vector<kiln_pixel_format> kFormats{KILN_FORMAT_YUV420P,
                                                       Planar(KILN_CHROMA_420, 10),
                                                       Planar(KILN_CHROMA_422, 8),
                                                       KILN_FORMAT_YUV422P10,
                                                       KILN_FORMAT_YUV444P,
                                                       Planar(KILN_CHROMA_444, 12),
                                                       Planar(KILN_CHROMA_444, 16),
                                                       Planar(KILN_CHROMA_420, 8, true),
                                                       Planar(KILN_CHROMA_422, 10, true),
                                                       Planar(KILN_CHROMA_444, 16, true),
                                                       KILN_FORMAT_NV12,
                                                       KILN_FORMAT_P010,
                                                       KILN_FORMAT_P210,
                                                       KILN_FORMAT_UYVY,
                                                       KILN_FORMAT_V210,
                                                       KILN_FORMAT(KILN_LAYOUT_RGB, 8),
                                                       KILN_FORMAT(KILN_LAYOUT_RGB, 16),
                                                       KILN_FORMAT_RGBA,
                                                       KILN_FORMAT_BGRA,
                                                       KILN_FORMAT_RGBA16,
                                                       KILN_FORMAT(KILN_LAYOUT_BGRA, 16),
                                                       KILN_FORMAT_RGB10A2,
                                                       KILN_FORMAT(KILN_LAYOUT_BGR, 8),
                                                       KILN_FORMAT(KILN_LAYOUT_BGR_FLOAT, 32),
                                                       KILN_FORMAT_RGBA_FLOAT};
  return kFormats;
}

Image::Image(kiln_pixel_format pixel_format, int columns, int rows, Placement placement)
    : kiln_picture(Sized<kiln_picture>({.format = pixel_format,
                                        .width = static_cast<uint32_t>(columns),
                                        .height = static_cast<uint32_t>(rows),
                                        .color = kRec709})),
      row_gap_(placement.row_gap) {
  size_t size = 0;
  Check(kiln_picture_measure(this, &size));
  bytes_.assign(size + size_t{4} * rows * row_gap_, kUntouched);
  Check(kiln_picture_attach(this, bytes_.data(), size));
  uint8_t* next = bytes_.data();
  for (kiln_plane& plane : planes) {
    if (plane.data == nullptr) break;
    const auto count = static_cast<ptrdiff_t>(plane.size) / plane.stride;
    const ptrdiff_t pitch = plane.stride + row_gap_;
    plane = {next, pitch, static_cast<size_t>(count * pitch - row_gap_)};
    if (placement.bottom_up) plane = {next + (count - 1) * pitch, -pitch, plane.size};
    next += count * pitch;
  }
}

model::Coding Image::coding() const {
  constexpr kiln_chroma kChroma[] = {
      KILN_CHROMA_420, KILN_CHROMA_422, KILN_CHROMA_444, KILN_CHROMA_420, KILN_CHROMA_422,
      KILN_CHROMA_444, KILN_CHROMA_420, KILN_CHROMA_422, KILN_CHROMA_422, KILN_CHROMA_422};
  const bool is_rgb = LayoutOf(*this) >= KILN_LAYOUT_RGB;
  return {is_rgb, is_rgb ? KILN_CHROMA_444 : kChroma[LayoutOf(*this) - 1],
          std::min(static_cast<int>(format & 0xFF), 16), color};
}

bool Image::has_alpha() const { return Describe(format).alpha_depth != 0; }

int Image::MaxCode(int component) const {
  return component == 3 && format == KILN_FORMAT_RGB10A2 ? 3 : (1 << coding().depth) - 1;
}

Image::Field Image::FieldOf(int component, int x, int y) const {
  const int depth = static_cast<int>(format & 0xFF);
  const auto sample = [&](int plane, ptrdiff_t index, int bytes, int shift = 0) {
    return Field{
        static_cast<uint8_t*>(planes[plane].data) + y * planes[plane].stride + index * bytes, bytes,
        shift};
  };
  const int bytes = (depth + 7) / 8;
  const int among_pairs = component == 0 ? 2 * x + 1 : 4 * x + 2 * (component - 1);
  switch (LayoutOf(*this)) {
    case KILN_LAYOUT_SEMIPLANAR420:
    case KILN_LAYOUT_SEMIPLANAR422:
      return sample(std::min(component, 1), component == 0 ? x : 2 * x + component - 1, bytes,
                    8 * bytes - depth);
    case KILN_LAYOUT_UYVY:
      return sample(0, among_pairs, 1);
    case KILN_LAYOUT_V210:
      return sample(0, among_pairs / 3, 4, 10 * (among_pairs % 3));
    case KILN_LAYOUT_RGB:
    case KILN_LAYOUT_RGB_FLOAT:
      return sample(0, 3 * x + component, bytes);
    case KILN_LAYOUT_BGR:
    case KILN_LAYOUT_BGR_FLOAT:
      return sample(0, 3 * x + 2 - component, bytes);
    case KILN_LAYOUT_GRAY:
      return sample(0, x, bytes);
    case KILN_LAYOUT_RGBA:
    case KILN_LAYOUT_RGBA_FLOAT:
      return sample(0, 4 * x + component, bytes);
    case KILN_LAYOUT_BGRA:
      return sample(0, 4 * x + (component == 3 ? 3 : 2 - component), bytes);
    case KILN_LAYOUT_RGB10A2:
      return sample(0, x, 4, 10 * component);
    default:
      return sample(component, x, bytes);
  }
}

model::Plane Image::Get(int component) const {
  const kiln_chroma chroma = component == 1 || component == 2 ? coding().chroma : KILN_CHROMA_444;
  const auto columns = static_cast<int>(chroma == KILN_CHROMA_444 ? width : (width + 1) / 2);
  const auto rows = static_cast<int>(chroma == KILN_CHROMA_420 ? (height + 1) / 2 : height);
  return model::MakePlane(columns, rows, [&](int x, int y) {
    const Field field = FieldOf(component, x, y);
    uint32_t word = 0;
    std::memcpy(&word, field.word, field.bytes);
    if ((format & 0xFF) == 32)
      return static_cast<uint32_t>(std::lround(std::bit_cast<float>(word) * 65535.0));
    return word >> field.shift & MaxCode(component);
  });
}

void Image::Set(int component, const model::Plane& codes) {
  const auto max_code = static_cast<uint32_t>(MaxCode(component));
  for (int y = 0; y < codes.height; ++y) {
    for (int x = 0; x < codes.width; ++x) {
      const Field field = FieldOf(component, x, y);
      uint32_t word = 0;
      if (field.bytes == 4) std::memcpy(&word, field.word, 4);
      const auto code =
          static_cast<uint32_t>(std::lround(std::clamp<double>(codes(x, y), 0, max_code)));
      word = (word & ~(max_code << field.shift)) | code << field.shift;
      if ((format & 0xFF) == 32) word = std::bit_cast<uint32_t>(static_cast<float>(code / 65535.0));
      std::memcpy(field.word, &word, field.bytes);
    }
  }
}

void Image::SetCodes(const model::Planes& codes) {
  for (int c = 0; c < 3; ++c) Set(c, codes[c]);
}

bool Image::GapsAreIntact() const {
  const uint8_t* next = bytes_.data();
  for (const kiln_plane& plane : planes) {
    for (const uint8_t* end = next + plane.size; next < end;) {
      next += std::abs(plane.stride);
      if (std::count(next - row_gap_, next, kUntouched) != row_gap_) return false;
    }
  }
  return true;
}

Image MakeImage(kiln_pixel_format format, int width, int height, Content content, uint32_t seed,
                Placement placement) {
  Image image(format, width, height, placement);
  std::mt19937 random(seed);
  for (int c = 0; c < (image.has_alpha() ? 4 : 3); ++c) {
    const model::Plane size = image.Get(c);
    image.Set(c, model::MakePlane(size.width, size.height, [&](int x, int y) {
                if (content == Content::kNoise)
                  return static_cast<double>(random() & image.MaxCode(c));
                return SceneAt(c, x, y, seed, random) * image.MaxCode(c);
              }));
  }
  return image;
}

double ValueOfHalf(double bits) {
  const auto half = static_cast<int>(bits);
  return half < 1024 ? std::ldexp(half, -24) : std::ldexp(1024 + half % 1024, half / 1024 - 25);
}

double Psnr(const model::Plane& a, const model::Plane& b, int depth) {
  double squares = 0;
  for (size_t i = 0; i < a.values.size(); ++i) squares += std::pow(a.values[i] - b.values.at(i), 2);
  return 10 *
         std::log10(std::pow((1 << depth) - 1, 2) * static_cast<double>(a.values.size()) / squares);
}

int LargestDifference16(const uint8_t* a, const uint8_t* b, size_t bytes) {
  int largest = 0;
  for (size_t i = 0; i < bytes; i += 2)
    largest = std::max(largest, std::abs(a[i] - b[i] + 256 * (a[i + 1] - b[i + 1])));
  return largest;
}

testing::AssertionResult Matches(const Image& image, const model::Planes& expected,
                                 double tolerance) {
  for (int c = 0; c < 3; ++c) {
    const model::Plane codes = image.Get(c);
    for (size_t i = 0; i < codes.values.size(); ++i) {
      const double wanted = std::clamp<double>(expected[c].values.at(i), 0, image.MaxCode(c));
      if (std::abs(codes.values[i] - wanted) > tolerance) {
        return testing::AssertionFailure()
               << "component " << c << " at " << i % codes.width << "," << i / codes.width << " of "
               << image.width << "x" << image.height << " is " << codes.values[i] << ", not "
               << wanted;
      }
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace kiln::test
