// Opens what libavformat reads, and says what it holds.
#pragma once

#include <string>

#include "clip.hpp"
#include "file.hpp"

namespace kiln::cli {

// Reads through `io`, which is the file's, and opens nothing else.
AvOwner<AVFormatContext> OpenContainer(File& file, AVIOContext& io, uint64_t max_pixels);
AvOwner<AVFormatContext> OpenNumberedImages(const std::string& pattern, int first_number,
                                            uint64_t max_pixels);

AVStream& FindMainVideo(AVFormatContext& container, const std::string& name);
// All but its origin and the pictures' shape.
Clip DescribeClip(AVFormatContext& container, AVStream& video, const std::string& name);

}  // namespace kiln::cli
