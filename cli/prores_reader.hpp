#pragma once

#include <memory>

#include "coded_stream.hpp"
#include "demuxer.hpp"

namespace kiln::cli {

// Frames back to back, with no container.
bool IsBareProres(File& file);
std::unique_ptr<CodedReader> ReadBareProres(std::unique_ptr<File> file);

std::unique_ptr<CodedReader> ReadProres(std::unique_ptr<Demuxer> demuxer);

}  // namespace kiln::cli
