// Tags, timecode, rotation and HDR metadata, to and from libavformat.
#pragma once

#include <string>

#include "input/clip.hpp"

namespace kiln::cli {

// Among a clip's extras.
inline constexpr const char* kOtherVideoTracks = "other video tracks";
inline constexpr const char* kSubtitles = "subtitles";
inline constexpr const char* kChapters = "chapters";
inline constexpr const char* kDataTracks = "data tracks";
inline constexpr const char* kDolbyVision = "Dolby Vision metadata";
inline constexpr const char* kCleanAperture = "clean aperture (crop)";
inline constexpr const char* kProjection = "spherical projection";

// Whether a tag describes the old file's coding, or is one that a clip keeps elsewhere.
bool IsStaleTag(const std::string& key);
// Without those.
Tags TagsOf(const AVDictionary* metadata);
void SetTags(const Tags& tags, AVDictionary*& metadata);

void ReadLabels(const AVFormatContext& container, const AVStream& video, Clip& clip);
// These add what only the coded pictures carry. The timecode comes from the very first.
void ReadLabels(const AVFrame& frame, Clip& clip);
void ReadTimecode(const AVFrame& first_frame, Clip& clip);

// `timecode` is the first frame's, or empty.
void WriteLabels(const Clip& clip, const std::string& timecode, AVFormatContext& container,
                 AVStream& video);
// Those that filters read: the frame's own timecode, and the HDR levels.
void WriteLabels(const Clip& clip, const std::string& timecode, AVFrame& frame);

}  // namespace kiln::cli
