// Opens what libavformat reads, and says what it holds.
#pragma once

#include <string>

#include "input/clip.hpp"
#include "input/input_file.hpp"

namespace kiln::cli {

// What a file is opened for.
enum class Content : uint8_t { kVideo, kSound };

// Reads through `io`, which is the file's, and opens nothing else.
AvOwner<AVFormatContext> OpenContainer(InputFile& file, AVIOContext& io, uint64_t max_pixels,
                                       Content content = Content::kVideo);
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
