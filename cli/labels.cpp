#include "labels.hpp"

#include <array>
#include <regex>
#include <span>

extern "C" {
#include <libavutil/timecode.h>
}

#include "timeline.hpp"

namespace kiln::cli {
namespace {

constexpr std::pair<AVPacketSideDataType, AVFrameSideDataType> kCarried[] = {
    {AV_PKT_DATA_DISPLAYMATRIX, AV_FRAME_DATA_DISPLAYMATRIX},
    {AV_PKT_DATA_MASTERING_DISPLAY_METADATA, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA},
    {AV_PKT_DATA_CONTENT_LIGHT_LEVEL, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL}};

std::span<const uint8_t> FindSideData(const AVStream& track, AVPacketSideDataType type) {
#if LIBAVFORMAT_VERSION_MAJOR >= 61
  const AVPacketSideData* found = av_packet_side_data_get(track.codecpar->coded_side_data,
                                                          track.codecpar->nb_coded_side_data, type);
  return found != nullptr ? std::span(found->data, found->size) : std::span<uint8_t>();
#else
  size_t size = 0;
  const uint8_t* data = av_stream_get_side_data(&track, type, &size);
  return {data, size};
#endif
}

uint8_t* AddSideData(AVStream& track, AVPacketSideDataType type, size_t size) {
#if LIBAVFORMAT_VERSION_MAJOR >= 61
  const AVPacketSideData* added = av_packet_side_data_new(
      &track.codecpar->coded_side_data, &track.codecpar->nb_coded_side_data, type, size, 0);
  uint8_t* data = added != nullptr ? added->data : nullptr;
#else
  uint8_t* data = av_stream_new_side_data(&track, type, size);
#endif
  if (data == nullptr) throw std::bad_alloc();
  return data;
}

// From the video, the container, or a track of its own.
std::string FindTag(const AVFormatContext& container, const AVStream& video, const char* key) {
  const AVDictionaryEntry* found = av_dict_get(video.metadata, key, nullptr, 0);
  if (found == nullptr) found = av_dict_get(container.metadata, key, nullptr, 0);
  for (uint32_t i = 0; found == nullptr && i < container.nb_streams; ++i)
    found = av_dict_get(container.streams[i]->metadata, key, nullptr, 0);
  return found != nullptr ? found->value : "";
}

void AddExtra(Clip& clip, const char* name) {
  if (std::ranges::count(clip.extras, name) == 0) clip.extras.emplace_back(name);
}

// MXF has fields for a few of the clip's tags, and takes any other as a named comment.
Tags MxfTags(const Clip& clip) {
  Tags tags;
  for (const auto& [key, value] : clip.tags) {
    const bool is_native = key.starts_with("comment_") || key.ends_with("_package_name") ||
                           key == "reel_name" || key == "creation_time" ||
                           key == "modification_date";
    tags[is_native ? key : "comment_" + key] = value;
  }
  if (const auto reel = clip.video_tags.find("reel_name"); reel != clip.video_tags.end())
    tags.insert(*reel);
  return tags;
}

}  // namespace

Tags TagsOf(const AVDictionary* metadata) {
  static const std::regex kStale(
      "alpha_mode|encoder|vendor_id|handler_name|major_brand|minor_version|compatible_brands|"
      "timecode|rotate|"
      "duration.*|bps.*|number_of_.*|_statistics.*|.*uid|.*umid|operational_pattern_ul|company_"
      "name|product_.*|application_platform|toolkit_.*",
      std::regex::icase);
  Tags tags;
  for (const AVDictionaryEntry* tag = nullptr;
       (tag = av_dict_get(metadata, "", tag, AV_DICT_IGNORE_SUFFIX)) != nullptr;) {
    // The matcher recurses on each letter.
    if (!std::regex_match(std::string(tag->key).substr(0, 64), kStale)) tags[tag->key] = tag->value;
  }
  return tags;
}

void SetTags(const Tags& tags, AVDictionary*& metadata) {
  for (const auto& [key, value] : tags) av_dict_set(&metadata, key.c_str(), value.c_str(), 0);
}

void ReadLabels(const AVFormatContext& container, const AVStream& video, Clip& clip) {
  clip.timecode = FindTag(container, video, "timecode");
  clip.tags = TagsOf(container.metadata);
  clip.video_tags = TagsOf(video.metadata);
  if (const std::string reel = FindTag(container, video, "reel_name"); !reel.empty())
    clip.video_tags["reel_name"] = reel;
  for (const auto& [type, unused] : kCarried) {
    if (const auto data = FindSideData(video, type); !data.empty())
      clip.side_data[type].assign(data.begin(), data.end());
  }

  if (container.nb_chapters != 0) AddExtra(clip, "chapters");
  if (!FindSideData(video, AV_PKT_DATA_DOVI_CONF).empty()) AddExtra(clip, "Dolby Vision metadata");
  if (!FindSideData(video, AV_PKT_DATA_SPHERICAL).empty()) AddExtra(clip, "spherical projection");
  for (const AVStream* track : TracksOf(container)) {
    const AVMediaType type = track->codecpar->codec_type;
    const bool is_timecode = av_dict_get(track->metadata, "timecode", nullptr, 0) != nullptr;
    if (type == AVMEDIA_TYPE_SUBTITLE) AddExtra(clip, "subtitles");
    if (type == AVMEDIA_TYPE_VIDEO && track != &video) AddExtra(clip, "other video tracks");
    if (type == AVMEDIA_TYPE_ATTACHMENT || (type == AVMEDIA_TYPE_DATA && !is_timecode))
      AddExtra(clip, "data tracks");
  }
}

void ReadLabels(const AVFrame& first_frame, Clip& clip) {
  for (const auto& [type, in_frames] : kCarried) {
    if (const AVFrameSideData* found = av_frame_get_side_data(&first_frame, in_frames))
      clip.side_data.try_emplace(type, found->data, found->data + found->size);
  }
  // Some codecs keep it in their frames.
  const AVDictionaryEntry* timecode = av_dict_get(first_frame.metadata, "timecode", nullptr, 0);
  if (clip.timecode.empty() && timecode != nullptr) clip.timecode = timecode->value;
  if (av_frame_get_side_data(&first_frame, AV_FRAME_DATA_ICC_PROFILE) != nullptr)
    AddExtra(clip, "ICC profile");
  if (av_frame_get_side_data(&first_frame, AV_FRAME_DATA_A53_CC) != nullptr)
    AddExtra(clip, "closed captions");
}

void WriteLabels(const Clip& clip, AVFormatContext& container, AVStream& video) {
  const bool is_mxf = std::string_view(container.oformat->name) == "mxf";
  SetTags(is_mxf ? MxfTags(clip) : clip.tags, container.metadata);
  SetTags(clip.video_tags, video.metadata);
  if (!clip.timecode.empty())
    av_dict_set(&container.metadata, "timecode", clip.timecode.c_str(), 0);
  for (const auto& [type, data] : clip.side_data)
    std::ranges::copy(data, AddSideData(video, type, data.size()));
}

std::string TimecodeAt(const Clip& clip, int64_t frame) {
  AVTimecode timecode;
  if (av_timecode_init_from_string(&timecode, av_inv_q(FramePeriodOf(clip)), clip.timecode.c_str(),
                                   nullptr) < 0)
    return "";
  timecode.flags |= AV_TIMECODE_FLAG_24HOURSMAX;
  std::array<char, AV_TIMECODE_STR_SIZE> text{};
  return av_timecode_make_string(&timecode, text.data(), static_cast<int>(frame));
}

}  // namespace kiln::cli
