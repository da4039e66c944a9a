#pragma once

#include <memory>
#include <string>

#include "coded_stream.hpp"
#include "output_file.hpp"

namespace kiln::cli {

bool IsPwv1(File& file);
std::unique_ptr<CodedReader> ReadPwv1(std::unique_ptr<File> file);

// The stream as a PWV1 header holds it, with the colour that its frames will signal.
kiln_stream_info AsPwv1Stream(kiln_stream_info stream);
std::unique_ptr<CodedWriter> WritePwv1(const std::string& path, const OverwriteRule& rule,
                                       const kiln_stream_info& stream);

}  // namespace kiln::cli
