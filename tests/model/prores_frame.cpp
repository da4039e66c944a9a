#include "model/prores_frame.hpp"

#include <cmath>
#include <iterator>

#include "model/dct.hpp"
#include "model/require.hpp"

namespace kiln::model {
namespace {

using Buffer = std::vector<uint8_t>;

void Put(Buffer& to, int bytes, size_t value) {
  while (bytes > 0) to.push_back(static_cast<uint8_t>(value >> (8 * --bytes)));
}

void Append(Buffer& to, const Buffer& more) { std::ranges::copy(more, std::back_inserter(to)); }

class Fields {
 public:
  explicit Fields(std::span<const uint8_t> bytes) : rest_(bytes) {}

  std::span<const uint8_t> Bytes(size_t count) {
    Require(count <= rest_.size(), "a size runs past its parent's end");
    const auto taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }

  int Number(size_t bytes) {
    int value = 0;
    for (const uint8_t byte : Bytes(bytes)) value = value << 8 | byte;
    return value;
  }

  [[nodiscard]] int left() const { return static_cast<int>(rest_.size()); }

 private:
  std::span<const uint8_t> rest_;
};

void ParseSlice(Fields fields, bool has_alpha, ProresSlice& slice) {
  Require(fields.Number(1) == (has_alpha ? 0x40 : 0x30), "a slice header's size is wrong");
  slice.quant_index = fields.Number(1);
  Require(slice.quant_index >= 1 && slice.quant_index <= 224, "a quantiser index is reserved");
  std::vector<int> lengths(has_alpha ? 3 : 2);
  for (int& length : lengths) length = fields.Number(2);
  for (size_t i = 0; i < lengths.size(); ++i) slice.strings[i] = BitsOf(fields.Bytes(lengths[i]));
  slice.strings[lengths.size()] = BitsOf(fields.Bytes(fields.left()));
}

ProresPicture ParsePicture(Fields& frame_fields, const ProresFrame& frame, int height) {
  Require(frame_fields.Number(1) == 0x40, "a picture header's size is wrong");
  Fields fields(frame_fields.Bytes(frame_fields.Number(4) - 5));
  const size_t count = fields.Number(2);
  const int shape = fields.Number(1);
  Require((shape & 0xCF) == 0, "reserved bits of a picture header are set");
  ProresPicture picture = ProresPicture::Cut(frame.width, height, 1 << (shape >> 4));
  Require(count == (picture.slices.size() > 0xFFFF ? 0 : picture.slices.size()),
          "the slice count is wrong");
  Fields table(fields.Bytes(2 * picture.slices.size()));
  for (ProresSlice& slice : picture.slices)
    ParseSlice(Fields(fields.Bytes(table.Number(2))), frame.alpha_depth != 0, slice);
  Require(fields.left() == 0, "a picture is longer than its slices");
  return picture;
}

Buffer WritePicture(const ProresFrame& frame, const ProresPicture& picture) {
  const int lengths = frame.alpha_depth != 0 ? 3 : 2;
  Buffer table;
  Buffer slices;
  for (const ProresSlice& slice : picture.slices) {
    Buffer bytes;
    Put(bytes, 1, size_t{8} * (2 + 2 * lengths + frame.header_extension));
    Put(bytes, 1, slice.quant_index);
    for (int i = 0; i < lengths; ++i) Put(bytes, 2, BytesOf(slice.strings[i]).size());
    Append(bytes, Buffer(frame.header_extension, 0xFF));
    for (const Bits& string : slice.strings) Append(bytes, BytesOf(string));
    Put(table, 2, bytes.size());
    Append(slices, bytes);
  }
  Buffer bytes;
  Put(bytes, 1, size_t{8} * (8 + frame.header_extension));
  Put(bytes, 4, 8 + frame.header_extension + table.size() + slices.size());
  Put(bytes, 2, picture.slices.size());
  Put(bytes, 1, static_cast<size_t>(16 * std::log2(picture.slice_width)));
  for (const Buffer& part : {Buffer(frame.header_extension, 0xFF), table, slices})
    Append(bytes, part);
  return bytes;
}

// Calls visit(picture, slice, put), where put(plane, x, y, value) takes the picture's coordinates.
template <class Visit>
void ForEachSlice(const ProresFrame& frame, Visit visit) {
  for (size_t index = 0; index < frame.pictures.size(); ++index) {
    const auto put = [&](Plane& plane, int x, int y, double value) {
      if (frame.interlace_mode != 0)
        y = 2 * y + (static_cast<int>(index) + frame.interlace_mode - 1) % 2;
      if (x < plane.width && y < plane.height) plane(x, y) = value;
    };
    for (const ProresSlice& slice : frame.pictures[index].slices)
      visit(frame.pictures[index], slice, put);
  }
}

DctBlock Dequantise(const ProresFrame& frame, const ProresSlice& slice, int component,
                    const std::vector<int>& levels, int block) {
  const auto& weights = component > 0 && frame.weights[1] ? frame.weights[1] : frame.weights[0];
  const int scale = slice.quant_index <= 128 ? slice.quant_index : 4 * slice.quant_index - 384;
  DctBlock coefficients{};
  for (int i = 0; i < 64; ++i) {
    const size_t position = ScanPosition(i % 8, i / 8, frame.interlace_mode != 0);
    coefficients[i] = levels[position * (levels.size() / 64) + block] *
                      (weights ? (*weights)[i] : 4) * scale / 8.0;
  }
  return coefficients;
}

}  // namespace

ProresPicture ProresPicture::Cut(int width, int height, int slice_width) {
  ProresPicture picture{height, slice_width};
  for (int row = 0; 16 * row < height; ++row) {
    for (int column = 0, size = slice_width; 16 * column < width; column += size) {
      while (column + size > (width + 15) / 16) size /= 2;
      picture.slices.push_back({column, row, size});
    }
  }
  return picture;
}

void ProresFrame::CutPictures(int slice_width) {
  std::vector heights{height};
  if (interlace_mode == 1) heights = {(height + 1) / 2, height / 2};
  if (interlace_mode == 2) heights = {height / 2, (height + 1) / 2};
  pictures.clear();
  for (const int rows : heights) pictures.push_back(ProresPicture::Cut(width, rows, slice_width));
}

ProresFrame ProresFrame::Parse(std::span<const uint8_t> bytes) {
  Fields fields(bytes);
  Require(fields.Number(4) == std::ssize(bytes) && fields.Number(4) == 0x69637066,
          "the frame's size or signature is wrong");
  Fields header(fields.Bytes(fields.Number(2) - 2));
  ProresFrame frame{.version = header.Number(2)};
  header.Bytes(4);
  frame.width = header.Number(2);
  frame.height = header.Number(2);
  const int format = header.Number(1);
  frame.is_444 = format >> 6 == 3;
  frame.interlace_mode = format >> 2 & 3;
  frame.aspect_and_rate = header.Number(1);
  for (int& code : frame.color) code = header.Number(1);
  frame.alpha_depth = 8 * header.Number(1);
  const int stored = header.Number(2);
  Require((format & 0xB3) == 0x80 && frame.alpha_depth <= 16 && stored <= 3,
          "reserved bits of the frame header are set");
  Require(frame.version == (frame.is_444 || frame.alpha_depth != 0 ? 1 : 0),
          "the version is not the lowest that fits");
  for (int i = 0; i < 2; ++i) {
    if ((stored & 2 >> i) == 0) continue;
    for (int& weight : frame.weights[i].emplace()) weight = header.Number(1);
  }
  frame.CutPictures(8);
  for (ProresPicture& picture : frame.pictures)
    picture = ParsePicture(fields, frame, picture.height);
  Require(header.left() == 0 && fields.left() == 0, "the frame has extra bytes");
  return frame;
}

Buffer ProresFrame::Write() const {
  Buffer header;
  Put(header, 2, version);
  Append(header, {'d', 'e', 'm', 'o'});
  Put(header, 2, width);
  Put(header, 2, height);
  Put(header, 1, (is_444 ? 0xC0 : 0x80) | interlace_mode << 2);
  for (const int field : {aspect_and_rate, color[0], color[1], color[2], alpha_depth / 8})
    Put(header, 1, field);
  Put(header, 2, (weights[0] ? 2 : 0) | (weights[1] ? 1 : 0));
  for (const auto& matrix : weights) {
    if (matrix) Append(header, {matrix->begin(), matrix->end()});
  }
  Append(header, Buffer(header_extension, 0xFF));

  Buffer body{'i', 'c', 'p', 'f'};
  Put(body, 2, 2 + header.size());
  Append(body, header);
  for (const ProresPicture& picture : pictures) Append(body, WritePicture(*this, picture));
  Append(body, Buffer(stuffing));
  Buffer bytes;
  Put(bytes, 4, 4 + body.size());
  Append(bytes, body);
  return bytes;
}

Planes ProresFrame::Decode(int depth) const {
  const Plane chroma(is_444 ? width : (width + 1) / 2, height);
  Planes planes{Plane(width, height), chroma, chroma};
  ForEachSlice(*this, [&](const ProresPicture& /*picture*/, const ProresSlice& slice, auto put) {
    for (int c = 0; c < 3; ++c) {
      const int per_macroblock = BlocksOf(slice, c) / slice.width;
      const std::vector<int> levels = ReadLevels(slice.strings[c], BlocksOf(slice, c));
      for (int block = 0; block < BlocksOf(slice, c); ++block) {
        const int inner = block % per_macroblock;
        const int left = 4 * per_macroblock * (slice.column + block / per_macroblock) +
                         8 * (c == 0 ? inner % 2 : inner / 2);
        const int top = 16 * slice.row + 8 * (c == 0 ? inner / 2 : inner % 2);
        const DctBlock samples = InverseDct(Dequantise(*this, slice, c, levels, block));
        for (int i = 0; i < 64; ++i)
          put(planes[c], left + i % 8, top + i / 8, std::ldexp(samples[i] + 256, depth - 9));
      }
    }
  });
  return planes;
}

Plane ProresFrame::DecodeAlpha() const {
  Plane plane(width, height);
  ForEachSlice(*this, [&](const ProresPicture& picture, const ProresSlice& slice, auto put) {
    const int line = 16 * slice.width;
    const std::vector<int> values = ReadAlpha(slice.strings[3], alpha_depth,
                                              static_cast<size_t>(line) * picture.LinesOf(slice));
    for (int i = 0; i < std::ssize(values); ++i)
      put(plane, 16 * slice.column + i % line, 16 * slice.row + i / line, values[i]);
  });
  return plane;
}

}  // namespace kiln::model
