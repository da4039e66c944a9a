#pragma once

#include <exception>
#include <memory>
#include <optional>

#include "framekiln/movie.hpp"
#include "input/clip.hpp"
#include "input/input_file.hpp"

namespace kiln::cli {

// An input as the library reads it: PWV1, bare ProRes, or QuickTime and MP4 of any codec.
class MovieFile {
 public:
  // The file must outlive it. Throws the library's Error, and leaves a pipe's bytes for other
  // readers.
  MovieFile(InputFile& file, const Context& context);
  // Opens what is left of a broken recording. `good` is null, or a clip of the same recorder.
  MovieFile(InputFile& file, const Context& context, const MovieFile* good);
  MovieFile(const MovieFile&) = delete;
  MovieFile& operator=(const MovieFile&) = delete;

  [[nodiscard]] const Movie& movie() const { return *movie_; }
  [[nodiscard]] const kiln_movie_info& info() const { return info_; }
  // Whether the library can give its frames. It needs to seek in QuickTime, which a pipe cannot.
  [[nodiscard]] bool has_frames() const;
  // From here on, a pipe is not kept for other readers.
  void TakeOver() { is_sole_reader_ = true; }
  // Throws the file's own error in place of the library's, if that was the cause.
  [[noreturn]] void Fail(const Error& error) const;

  // Those of a clip's labels that libavformat gets wrong or leaves out in some version.
  void DescribePictures(Clip& clip) const;
  // The rest, but for the pictures' shape and the sound.
  void DescribeContainer(Clip& clip) const;

 private:
  void Open(const Context& context, kiln_movie_options options);

  InputFile& file_;
  bool is_sole_reader_ = false;
  std::exception_ptr read_failure_;
  std::optional<Movie> movie_;
  kiln_movie_info info_{};
};

// The title and the language, where there are any.
Tags TrackTags(const char* title, const char* language);

}  // namespace kiln::cli
