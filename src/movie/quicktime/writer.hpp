#pragma once

#include <memory>

#include "movie/labels.hpp"
#include "movie/storage.hpp"
#include "movie/writer.hpp"

namespace kiln::movie {

std::unique_ptr<Writer> WriteQuickTime(Sink& sink, const Labels& labels);

}  // namespace kiln::movie
