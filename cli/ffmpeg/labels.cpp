#include "ffmpeg/labels.hpp"

#include <array>
#include <cmath>
#include <cstring>
#include <numbers>
#include <optional>
#include <regex>
#include <span>

extern "C" {
#include <libavutil/display.h>
#include <libavutil/mastering_display_metadata.h>
}

namespace kiln::cli {
namespace {

using SideData = std::span<const uint8_t>;
using DisplayMatrix = std::array<int32_t, 9>;

// kiln_hdr_levels has green, blue and red, and FFmpeg red, green and blue.
constexpr int kAvPrimary[] = {1, 2, 0};
constexpr int kStepsOfChromaticity = 50'000;
constexpr int kStepsOfLuminance = 10'000;

#if LIBAVFORMAT_VERSION_INT >= AV_VERSION_INT(60, 15, 100)

SideData FindSideData(const AVStream& track, AVPacketSideDataType type) {
  const AVPacketSideData* found = av_packet_side_data_get(track.codecpar->coded_side_data,
                                                          track.codecpar->nb_coded_side_data, type);
  return found != nullptr ? SideData(found->data, found->size) : SideData();
}

uint8_t* NewSideData(AVStream& track, AVPacketSideDataType type, size_t size) {
  const AVPacketSideData* added = av_packet_side_data_new(
      &track.codecpar->coded_side_data, &track.codecpar->nb_coded_side_data, type, size, 0);
  return added != nullptr ? added->data : nullptr;
}

#else

SideData FindSideData(const AVStream& track, AVPacketSideDataType type) {
  size_t size = 0;
  const uint8_t* data = av_stream_get_side_data(&track, type, &size);
  return {data, size};
}

uint8_t* NewSideData(AVStream& track, AVPacketSideDataType type, size_t size) {
  return av_stream_new_side_data(&track, type, size);
}

#endif

SideData FindSideData(const AVFrame& frame, AVFrameSideDataType type) {
  const AVFrameSideData* found = av_frame_get_side_data(&frame, type);
  return found != nullptr ? SideData(found->data, found->size) : SideData();
}

template <class Data>
std::optional<Data> As(SideData bytes) {
  if (bytes.size() < sizeof(Data)) return std::nullopt;
  Data data;
  std::memcpy(&data, bytes.data(), sizeof data);
  return data;
}

uint8_t* NewSideData(AVFrame& frame, AVFrameSideDataType type, size_t size) {
  const AVFrameSideData* added = av_frame_new_side_data(&frame, type, size);
  return added != nullptr ? added->data : nullptr;
}

// To a track or to a frame.
void AddSideData(auto& holder, auto type, const auto& data) {
  uint8_t* added = NewSideData(holder, type, sizeof data);
  if (added == nullptr) throw std::bad_alloc();
  std::memcpy(added, &data, sizeof data);
}

// Each fills in what the labels do not have yet.
void ReadMatrix(SideData bytes, Presentation& labels) {
  const auto matrix = As<DisplayMatrix>(bytes);
  if (!matrix || labels.is_turned()) return;
  const DisplayMatrix& m = *matrix;
  labels.is_mirrored = int64_t{m[0]} * m[4] < int64_t{m[1]} * m[3];
  labels.rotation =
      (std::lround(std::atan2(-1.0 * m[3], m[4]) * 180 / std::numbers::pi) + 360) % 360;
}

void ReadHdrLevels(SideData mastering, SideData light, kiln_hdr_levels& hdr) {
  const auto steps = [](AVRational value, int each) {
    return value.den > 0 ? av_rescale(value.num, each, value.den) : 0;
  };
  const auto display = As<AVMasteringDisplayMetadata>(mastering);
  if (display && display->has_luminance != 0 && hdr.max_luminance == 0) {
    for (int i = 0; i < 4 && display->has_primaries != 0; ++i) {
      const AVRational* point =
          i < 3 ? display->display_primaries[kAvPrimary[i]] : display->white_point;
      for (const int axis : {0, 1})
        hdr.chromaticities[i][axis] = steps(point[axis], kStepsOfChromaticity);
    }
    hdr.max_luminance = steps(display->max_luminance, kStepsOfLuminance);
    hdr.min_luminance = steps(display->min_luminance, kStepsOfLuminance);
  }
  if (const auto levels = As<AVContentLightMetadata>(light); levels && hdr.max_content == 0) {
    hdr.max_content = std::min<unsigned>(levels->MaxCLL, UINT16_MAX);
    hdr.max_average = std::min<unsigned>(levels->MaxFALL, UINT16_MAX);
  }
}

void ReadIccProfile(SideData profile, Clip& clip) {
  if (profile.empty() || !clip.presentation.icc_profile.empty()) return;
  // One for grey or for inks says nothing of the colour pictures that are written.
  constexpr size_t kSpaceAt = 16;
  if (profile.size() < kSpaceAt + 4 ||
      !std::ranges::equal(profile.subspan(kSpaceAt, 4), std::string_view("RGB "))) {
    clip.AddExtra("ICC profile");
  } else {
    clip.presentation.icc_profile.assign(profile.begin(), profile.end());
  }
}

void AddHdrLevels(const kiln_hdr_levels& hdr, auto& holder, auto display_type, auto light_type) {
  if (hdr.max_luminance != 0) {
    AVMasteringDisplayMetadata display{.has_primaries = hdr.chromaticities[0][0] != 0 ? 1 : 0,
                                       .has_luminance = 1};
    for (int i = 0; i < 4; ++i) {
      AVRational* point = i < 3 ? display.display_primaries[kAvPrimary[i]] : display.white_point;
      for (const int axis : {0, 1})
        point[axis] = {hdr.chromaticities[i][axis], kStepsOfChromaticity};
    }
    display.max_luminance = {static_cast<int>(hdr.max_luminance), kStepsOfLuminance};
    display.min_luminance = {static_cast<int>(hdr.min_luminance), kStepsOfLuminance};
    AddSideData(holder, display_type, display);
  }
  if (hdr.max_content != 0)
    AddSideData(holder, light_type, AVContentLightMetadata{hdr.max_content, hdr.max_average});
}

void WriteSideData(const Presentation& labels, AVStream& video) {
  if (labels.is_turned()) {
    DisplayMatrix matrix{};
    av_display_rotation_set(matrix.data(), labels.rotation);
    for (const int i : {0, 1}) matrix[i] *= labels.is_mirrored ? -1 : 1;
    AddSideData(video, AV_PKT_DATA_DISPLAYMATRIX, matrix);
  }
  AddHdrLevels(labels.hdr, video, AV_PKT_DATA_MASTERING_DISPLAY_METADATA,
               AV_PKT_DATA_CONTENT_LIGHT_LEVEL);
}

// From the video, the container, or a track of its own.
std::string FindTag(const AVFormatContext& container, const AVStream& video, const char* key) {
  const AVDictionaryEntry* found = av_dict_get(video.metadata, key, nullptr, 0);
  if (found == nullptr) found = av_dict_get(container.metadata, key, nullptr, 0);
  for (uint32_t i = 0; found == nullptr && i < container.nb_streams; ++i)
    found = av_dict_get(container.streams[i]->metadata, key, nullptr, 0);
  return found != nullptr ? found->value : "";
}

// MXF has fields for a few of the clip's tags, and takes any other as a named comment.
Tags MxfTags(const Clip& clip) {
  Tags tags;
  for (const auto& [key, value] : clip.tags) {
    const bool is_native = key.starts_with("comment_") || key.ends_with("_package_name") ||
                           key == "creation_time" || key == "modification_date";
    tags[is_native ? key : "comment_" + key] = value;
  }
  return tags;
}

}  // namespace

bool IsStaleTag(const std::string& key) {
  static const std::regex kStale(
      "alpha_mode|encoder|vendor_id|handler_name|major_brand|minor_version|compatible_brands|"
      "timecode|reel_name|rotate|duration.*|bps.*|number_of_.*|_statistics.*|.*uid|.*umid|"
      "operational_pattern_ul|company_name|product_.*|application_platform|toolkit_.*",
      std::regex::icase);
  // The matcher recurses on each letter. Apple's own keys name the recording, not its coding.
  return !key.starts_with("com.") && std::regex_match(key.substr(0, 64), kStale);
}

Tags TagsOf(const AVDictionary* metadata) {
  Tags tags;
  for (const AVDictionaryEntry* tag = nullptr;
       (tag = av_dict_get(metadata, "", tag, AV_DICT_IGNORE_SUFFIX)) != nullptr;) {
    if (!IsStaleTag(tag->key)) tags[tag->key] = tag->value;
  }
  // libavformat gives a tag that has a language twice, as location and location-eng.
  std::erase_if(tags, [all = tags](const auto& tag) {
    const size_t dash = tag.first.rfind('-');
    const auto plain = all.find(tag.first.substr(0, dash));
    return dash + 4 == tag.first.size() && dash != std::string::npos && plain != all.end() &&
           plain->second == tag.second;
  });
  return tags;
}

void SetTags(const Tags& tags, AVDictionary*& metadata) {
  for (const auto& [key, value] : tags) {
    if (!value.empty()) av_dict_set(&metadata, key.c_str(), value.c_str(), 0);
  }
}

void ReadLabels(const AVFormatContext& container, const AVStream& video, Clip& clip) {
  clip.OfferTimecode(FindTag(container, video, "timecode"));
  clip.reel = FindTag(container, video, "reel_name");
  clip.tags = TagsOf(container.metadata);
  clip.video_tags = TagsOf(video.metadata);
  ReadMatrix(FindSideData(video, AV_PKT_DATA_DISPLAYMATRIX), clip.presentation);
  ReadHdrLevels(FindSideData(video, AV_PKT_DATA_MASTERING_DISPLAY_METADATA),
                FindSideData(video, AV_PKT_DATA_CONTENT_LIGHT_LEVEL), clip.presentation.hdr);
  ReadIccProfile(FindSideData(video, AV_PKT_DATA_ICC_PROFILE), clip);

  if (container.nb_chapters != 0) clip.AddExtra(kChapters);
  if (!FindSideData(video, AV_PKT_DATA_DOVI_CONF).empty()) clip.AddExtra(kDolbyVision);
  if (!FindSideData(video, AV_PKT_DATA_SPHERICAL).empty()) clip.AddExtra(kProjection);
  for (const AVStream* track : TracksOf(container)) {
    const AVMediaType type = track->codecpar->codec_type;
    const bool is_timecode = av_dict_get(track->metadata, "timecode", nullptr, 0) != nullptr;
    if (type == AVMEDIA_TYPE_SUBTITLE) clip.AddExtra(kSubtitles);
    if (type == AVMEDIA_TYPE_VIDEO && track != &video) clip.AddExtra(kOtherVideoTracks);
    if (type == AVMEDIA_TYPE_ATTACHMENT || (type == AVMEDIA_TYPE_DATA && !is_timecode))
      clip.AddExtra(kDataTracks);
  }
}

void ReadLabels(const AVFrame& frame, Clip& clip) {
  ReadMatrix(FindSideData(frame, AV_FRAME_DATA_DISPLAYMATRIX), clip.presentation);
  ReadHdrLevels(FindSideData(frame, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA),
                FindSideData(frame, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL), clip.presentation.hdr);
  ReadIccProfile(FindSideData(frame, AV_FRAME_DATA_ICC_PROFILE), clip);
  if (!FindSideData(frame, AV_FRAME_DATA_A53_CC).empty()) clip.AddExtra("closed captions");
}

void ReadTimecode(const AVFrame& first_frame, Clip& clip) {
  if (const AVDictionaryEntry* timecode = av_dict_get(first_frame.metadata, "timecode", nullptr, 0))
    clip.OfferTimecode(timecode->value);
}

void WriteLabels(const Clip& clip, const std::string& timecode, AVFormatContext& container,
                 AVStream& video) {
  const bool is_mxf = std::string_view(container.oformat->name) == "mxf";
  SetTags(is_mxf ? MxfTags(clip) : clip.tags, container.metadata);
  SetTags(clip.video_tags, video.metadata);
  SetTags({{"timecode", timecode}}, container.metadata);
  SetTags({{"reel_name", clip.reel}}, is_mxf ? container.metadata : video.metadata);
  WriteSideData(clip.presentation, video);
}

void WriteLabels(const Clip& clip, const std::string& timecode, AVFrame& frame) {
  SetTags({{"timecode", timecode}}, frame.metadata);
  AddHdrLevels(clip.presentation.hdr, frame, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA,
               AV_FRAME_DATA_CONTENT_LIGHT_LEVEL);
}

}  // namespace kiln::cli
