// Files that are only frames, one after another: PWV1, and bare ProRes.
#pragma once

#include "movie/reader.hpp"
#include "movie/writer.hpp"

namespace kiln::movie {

// By the first eight bytes.
bool IsPwv1(Bytes start);
bool IsProresFrame(Bytes start);

std::unique_ptr<Reader> ReadPwv1(const Source& source);
std::unique_ptr<Reader> ReadBareProres(const Source& source);

// For either, as the labels say.
std::unique_ptr<Writer> WriteFrameFile(Sink& sink, const Labels& labels);

}  // namespace kiln::movie
