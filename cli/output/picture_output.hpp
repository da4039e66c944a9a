// Where decoded pictures go: Y4M, raw planes, images or nowhere.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "input/changes.hpp"
#include "input/clip.hpp"
#include "output/output_file.hpp"

namespace kiln::cli {

struct OutputOptions {
  std::string path;
  // Empty to go by the path's extension.
  std::string format;
  OutputRule rule;
  uint32_t threads = 1;  // For compressing images.

  // In lower case. `for_pipe` is the default for standard output.
  [[nodiscard]] std::string FormatOr(const char* for_pipe) const;
};

class PictureOutput {
 public:
  // Fails if there is no such kind of output.
  static void CheckKind(const OutputOptions& options);
  // Fails if the output cannot hold the pixel format asked for.
  static kiln_pixel_format ChooseFormat(const OutputOptions& options, kiln_pixel_format native,
                                        std::optional<kiln_pixel_format> asked);
  // What the first picture fixes for such an output.
  static FixedByOutput FixedBy(const OutputOptions& options,
                               std::optional<kiln_pixel_format> asked);
  static std::unique_ptr<PictureOutput> Open(const OutputOptions& options, const Clip& clip);
  virtual ~PictureOutput() = default;

  // The picture's planes lie back to back.
  virtual void Write(const kiln_picture& picture, int64_t number) = 0;
  virtual void Finish() = 0;
};

}  // namespace kiln::cli
