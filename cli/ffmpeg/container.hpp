// Opens what libavformat reads, and says what it holds.
#pragma once

#include <string>

#include "input/clip.hpp"
#include "input/input_file.hpp"

namespace kiln::cli {

// Reads through `io`, which is the file's, and opens nothing else.
AvOwner<AVFormatContext> OpenContainer(InputFile& file, AVIOContext& io, uint64_t max_pixels);
AvOwner<AVFormatContext> OpenNumberedImages(const std::string& pattern, int first_number,
                                            uint64_t max_pixels);

// Each track's, by its id, from a QuickTime file's header alone.
using TrackParameters = std::map<int, AvOwner<AVCodecParameters>>;
TrackParameters ReadTrackParameters(InputFile& file);

AVStream& FindMainVideo(AVFormatContext& container, const std::string& name);
// Sets all but the origin, the sound and the pictures' shape.
void DescribeClip(AVFormatContext& container, AVStream& video, Clip& clip);

}  // namespace kiln::cli
