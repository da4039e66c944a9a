// Tags, timecode, rotation and HDR metadata, on their way from one container to another.
#pragma once

#include <cstring>
#include <optional>
#include <string>

#include "clip.hpp"

namespace kiln::cli {

// Without those that describe the old file's coding.
Tags TagsOf(const AVDictionary* metadata);
void SetTags(const Tags& tags, AVDictionary*& metadata);

void ReadLabels(const AVFormatContext& container, const AVStream& video, Clip& clip);
// Adds what only the coded pictures carry.
void ReadLabels(const AVFrame& first_frame, Clip& clip);
void WriteLabels(const Clip& clip, AVFormatContext& container, AVStream& video);

// Empty if the clip has none, or one that does not suit its frame rate.
std::string TimecodeAt(const Clip& clip, int64_t frame);

template <class Data>
std::optional<Data> SideDataOf(const Clip& clip, AVPacketSideDataType type) {
  const auto found = clip.side_data.find(type);
  if (found == clip.side_data.end() || found->second.size() < sizeof(Data)) return std::nullopt;
  Data data;
  std::memcpy(&data, found->second.data(), sizeof data);
  return data;
}

}  // namespace kiln::cli
