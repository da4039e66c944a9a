// Opens what libavformat reads, and says what it holds.
#pragma once

#include <string>

#include "input/clip.hpp"
#include "input/input_file.hpp"
#include "support/size_limits.hpp"

namespace kiln::cli {

// What raw pictures cannot say of themselves.
struct RawLayout {
  PictureSize size;
  // As FFmpeg names it, or v210.
  std::string pixel_format;
};

// What a file is opened for.
enum class Content : uint8_t { kVideo, kSound };

// Reads through `io`, which is the file's, and opens nothing else.
AvOwner<AVFormatContext> OpenContainer(InputFile& file, AVIOContext& io, uint64_t max_pixels,
                                       Content content = Content::kVideo);
AvOwner<AVFormatContext> OpenRawPictures(InputFile& file, AVIOContext& io, const RawLayout& layout,
                                         uint64_t max_pixels);
AvOwner<AVFormatContext> OpenNumberedImages(const std::string& pattern, int first_number,
                                            uint64_t max_pixels);

// Each track's, by its id, from a QuickTime file's header alone.
using TrackParameters = std::map<int, AvOwner<AVCodecParameters>>;
TrackParameters ReadTrackParameters(InputFile& file);

// A cover picture is no video.
bool IsVideo(const AVStream* track);
bool IsSound(const AVStream* track);
// Sets a sound track's tags, and whether players leave it silent.
void LabelSound(const AVFormatContext& container, const AVStream& track, SoundInfo& info);

AVStream& FindMainVideo(AVFormatContext& container, const std::string& name);
// Sets all but the origin, the sound and the pictures' shape.
void DescribeClip(AVFormatContext& container, AVStream& video, Clip& clip);

}  // namespace kiln::cli
