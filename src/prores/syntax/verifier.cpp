#include "prores/syntax/verifier.hpp"

#include <algorithm>
#include <utility>

#include "picture/color.hpp"
#include "prores/syntax/alpha.hpp"
#include "prores/syntax/codebooks.hpp"
#include "prores/syntax/frame_index.hpp"

namespace kiln::prores {
namespace {

class Verifier {
 public:
  Verifier(Bytes frame, Findings& findings)
      : frame_(frame), findings_(findings), header_(FrameHeader::Read(frame)) {}

  void Run(const kiln_stream_info& container) {
    findings_.Require(std::cmp_equal(container.width, header_.width) &&
                          std::cmp_equal(container.height, header_.height),
                      "rule 4: the frame is ", header_.width, "x", header_.height,
                      ", but its container says ", container.width, "x", container.height);
    CheckFrameHeader();
    index_.Build(frame_, header_);
    for (const FrameIndex::Picture& picture : index_.pictures()) CheckPictureHeader(picture);
    CheckStuffing();
    for (const FrameIndex::Picture& picture : index_.pictures()) {
      for (int slice = 0; slice < picture.grid.slice_count(); ++slice) CheckSlice(picture, slice);
    }
    findings_.MoveTo("");
    CheckAgainst(container);
  }

 private:
  [[nodiscard]] bool is_apples() const {
    return header_.encoder_id == std::array{'a', 'p', 'l', '0'};
  }

  void CheckFrameHeader() {
    const Bytes fields = frame_.subspan(FrameHeader::kPrefixBytes);
    findings_.Expect(
        fields[3] == 1 || (header_.chroma == KILN_CHROMA_422 && header_.alpha_depth == 0),
        "rule 1: 4:4:4 and alpha need bitstream version 1");
    findings_.Expect(header_.frame_size == frame_.size(), "rule 4: the frame claims ",
                     header_.frame_size, " bytes, but has ", frame_.size());
    // Apple's own encoders have a private use for two of the reserved fields, so every decoder
    // takes those.
    findings_.Expect((fields[2] | (fields[12] & 0x30) | fields[18] | (fields[19] & 0xFC)) == 0,
                     "rule 5: reserved bits of the frame header are set");
    findings_.Advise(is_apples() || ((fields[12] & 0x03) | (fields[17] & 0xF0)) == 0,
                     "reserved bits of the frame header are set");
    for (const Matrix& weights : header_.weights) {
      const auto [least, most] = std::ranges::minmax(weights);
      findings_.Expect(least >= kMinWeight && most <= kMaxWeight,
                       "rule 6: a weight is not 2 to 63");
    }
    findings_.Advise(fields[19] == 3, "the frame does not store both matrices");
    findings_.Advise(header_.first_picture == FrameHeader::kPrefixBytes + FrameHeader::kFixedBytes +
                                                  sizeof(Matrix) * std::popcount(fields[19]),
                     "the frame header has extra bytes");
    findings_.Advise(header_.chroma == KILN_CHROMA_444 || header_.width % 2 == 0,
                     "a 4:2:2 frame has an odd width");
    findings_.Advise(header_.picture_count() == 1 || header_.height % 2 == 0,
                     "an interlaced frame has an odd height");

    const size_t first_size =
        PictureHeader::Read(frame_.subspan(header_.first_picture)).picture_size;
    const bool has_room_for_second =
        first_size + PictureHeader::kBytes <= frame_.size() - header_.first_picture;
    findings_.Require(header_.picture_count() == 1 ||
                          (has_room_for_second && frame_[header_.first_picture + first_size] != 0),
                      "rule 10: an interlaced frame has only one picture");
  }

  void CheckPictureHeader(const FrameIndex::Picture& picture) {
    const Bytes fields = frame_.subspan(picture.offset);
    const size_t size = picture.end_of_slices - picture.offset;
    findings_.Require(size == picture.header.picture_size && size <= fields.size(),
                      "rule 4: a picture claims ", picture.header.picture_size,
                      " bytes, but its slices end at ", size, " of ", fields.size());
    findings_.Require(((fields[0] & 7) | (fields[7] & 0xCF)) == 0,
                      "rule 5: reserved bits of a picture header are set");
    findings_.Advise(picture.header.header_size == PictureHeader::kBytes,
                     "a picture header has extra bytes");
    findings_.Advise(picture.header.slice_width == kMaxSliceWidth,
                     "slices are not 8 macroblocks wide");
    const int count = picture.grid.slice_count();
    findings_.Advise(LoadBig<uint16_t>(&fields[5]) == (count <= 0xFFFF ? count : 0),
                     "a picture header's slice count is wrong");
  }

  void CheckStuffing() {
    const Bytes stuffing = frame_.subspan(index_.pictures().back().end_of_slices);
    findings_.Require(std::ranges::none_of(stuffing, std::identity()),
                      "rule 5: the stuffing after the last picture is not zero");
    spare_bytes_ += stuffing.size();
  }

  void CheckSlice(const FrameIndex::Picture& picture, int index) {
    const int number = picture.first_slice + index;
    findings_.MoveTo(index_.PlaceOf(number) + ": ");
    const Bytes bytes = index_.SliceBytes(number);
    const bool has_alpha = header_.alpha_depth != 0;
    findings_.Require(bytes.size() >= Slice::HeaderBytes(false),
                      "rule 4: it is shorter than a header");
    findings_.Require((bytes[0] >= 8 << 3) == has_alpha,
                      "rule 9: the header must have 8 bytes exactly when there is alpha");
    findings_.Require((bytes[0] & 7) == 0, "rule 5: reserved bits of its header are set");
    findings_.Require(bytes[1] >= 1 && bytes[1] <= kMaxQuantIndex,
                      "rule 6: its quantiser index is ", bytes[1]);
    findings_.Advise(bytes[0] == Slice::HeaderBytes(has_alpha) << 3, "its header has extra bytes");
    Slice slice;
    const char* fault = slice.Read(bytes, has_alpha);
    findings_.Require(fault == nullptr, "rule 4: ", fault != nullptr ? fault : "");

    const int row = index / picture.grid.slices_per_row();
    const int width = picture.grid.ColumnsOf(index % picture.grid.slices_per_row()).size();
    for (int c = 0; c < kColorComponents; ++c)
      CheckCoefficients(slice, c, width * BlocksPerMacroblock(header_.chroma, c));
    if (has_alpha) {
      CheckAlpha(slice.strings[kAlpha], kMacroblockSide * width,
                 std::min(kMacroblockSide, picture.height - row * kMacroblockSide));
    }
  }

  void CheckCoefficients(const Slice& slice, int component, int blocks) {
    constexpr const char* kNames[] = {"Y'", "Cb", "Cr"};
    const char* name = kNames[component];
    Matrix weights_by_position{};
    for (int i = 0; i < 64; ++i)
      weights_by_position[positions_[i]] = header_.WeightsOf(component)[i];
    const auto check_range = [&](int index, int64_t level) {
      const int64_t value =
          level * weights_by_position[index / blocks] * ScaleOf(slice.quant_index);
      findings_.Advise(value >= -kCoefficientLimit && value < kCoefficientLimit,
                       "a coefficient is outside the transform's range");
    };

    BitReader reader(slice.strings[component]);
    DcReader dc;
    for (int block = 0; block < blocks; ++block) {
      const int value = dc.Read(reader);
      findings_.Require(reader.left() >= 0, "rule 7: ", name, " ends before its DC values do");
      check_range(block, value);
    }
    int run = kFirstRunContext;
    int level = kFirstLevelContext;
    for (int index = blocks - 1; !reader.RestIsZero();) {
      run = After(kRunCodebooks, run).Read(reader);
      findings_.Require(reader.left() > 0, "rule 5: the last bits of ", name,
                        " are neither a coefficient nor zero");
      index += run + 1;
      findings_.Require(index < 64 * blocks, "rule 4: ", name, " runs past its last coefficient");
      level = After(kLevelCodebooks, level).Read(reader);
      findings_.Require(reader.left() > 0, "rule 5: the last bits of ", name,
                        " are neither a coefficient nor zero");
      check_range(index, reader.Peek() >> 63 != 0 ? -level - 1 : level + 1);
      reader.Skip(1);
    }
    CheckPadding(reader, name);
  }

  void CheckAlpha(Bytes string, int width, int visible_lines) {
    const int max_code = MaxCode(header_.alpha_depth);
    BitReader reader(string);
    int value = -1;
    int count = 0;
    while (count < width * kMacroblockSide &&
           (count != width * visible_lines || !reader.RestIsZero())) {
      findings_.Require(reader.left() > 0, "rule 4: alpha ends after ", count, " values");
      const AlphaPair pair = ReadAlphaPair(reader, header_.alpha_depth);
      findings_.Expect(reader.left() >= 0, "rule 2: an alpha difference has no run");
      value += pair.difference;
      findings_.Expect(!pair.is_short || (value >= 0 && value <= max_code),
                       "rule 3: a short alpha difference wraps round");
      value &= max_code;
      count += pair.run;
    }
    findings_.Require(count <= width * kMacroblockSide,
                      "rule 3: an alpha run passes the slice's end");
    findings_.Require(reader.RestIsZero(),
                      "rule 5: the bits after the last alpha run are not zero");
    findings_.Advise(count == width * visible_lines, "alpha has lines below the picture");
    CheckPadding(reader, "alpha");
    spare_bytes_ += string.size();
  }

  void CheckPadding(const BitReader& reader, const char* name) {
    findings_.Expect(reader.left() < 32, "rule 8: ", name, " is padded with ", reader.left(),
                     " zero bits");
  }

  void CheckAgainst(const kiln_stream_info& container) {
    const kiln_color ours = Merge(header_.color, Merge(container.color, {}));
    const kiln_color theirs = Merge(container.color, header_.color);
    findings_.Advise(ours.primaries == theirs.primaries && ours.transfer == theirs.transfer &&
                         ours.matrix == theirs.matrix,
                     "the colour codes differ from the container's");
    findings_.Advise(container.field_order == header_.field_order,
                     "the field order differs from the container's");
    if (container.profile == KILN_PROFILE_UNKNOWN) return;

    const Profile& profile = Profile::Of(container.profile);
    findings_.Advise(profile.chroma == header_.chroma &&
                         (header_.alpha_depth == 0 || profile.chroma == KILN_CHROMA_444),
                     "the chroma format or alpha does not belong to ", profile.name);
    const size_t nominal = profile.NominalFrameSize(header_.width, header_.height);
    findings_.Advise(frame_.size() - spare_bytes_ <= nominal + nominal / 10,
                     "the frame is over its profile's nominal size of ", nominal, " bytes");
  }

  Bytes frame_;
  Findings& findings_;
  FrameHeader header_;
  Matrix positions_ = ScanPositions(header_.picture_count() == 2);
  FrameIndex index_;
  size_t spare_bytes_ = 0;  // Alpha and stuffing, which the nominal size leaves out.
};

}  // namespace

void Verify(const kiln_stream_info& container, Bytes frame, Findings& findings) {
  Verifier(frame, findings).Run(container);
}

}  // namespace kiln::prores
