#include "input/opening.hpp"

#include <filesystem>

#include "input/coded_input.hpp"
#include "input/container_reader.hpp"
#include "input/foreign_input.hpp"
#include "input/heif.hpp"
#include "input/movie_reader.hpp"
#include "support/file_names.hpp"
#include "support/interrupts.hpp"
#include "support/messages.hpp"
#include "support/sequence.hpp"

namespace kiln::cli {
namespace {

// `refusal` is why the library could not open the file. If it found it broken, that says more than
// libavformat would.
std::unique_ptr<VideoInput> OpenWithFfmpeg(std::unique_ptr<InputFile> file,
                                           std::unique_ptr<MovieFile> movie,
                                           const std::optional<FileError>& refusal, bool is_broken,
                                           const InputOptions& options, Contexts& contexts) {
  const bool is_live = file->is_live();
  std::unique_ptr<Demuxer> demuxer;
  try {
    demuxer = std::make_unique<Demuxer>(std::move(file), std::move(movie), options.max_pixels,
                                        options.decodes_sound);
  } catch (const FileError&) {
    if (is_broken && !is_live) throw FileError(*refusal);
    throw;
  }
  if (demuxer->video().codecpar->codec_id != AV_CODEC_ID_PRORES)
    return OpenForeignInput(std::move(demuxer), options, contexts.cpu());
  // libavformat would give other frames than a player shows, or none.
  if (refusal && !is_live && demuxer->clip().container == "mov") throw FileError(*refusal);
  return OpenCodedInput(ReadContainer(std::move(demuxer)), options,
                        contexts.For(KILN_CODEC_PRORES));
}

}  // namespace

std::unique_ptr<VideoInput> OpenByContents(const InputOptions& options, Contexts& contexts) {
  const std::string& path = options.path;
  if (IsNumberedPattern(path) && !std::filesystem::exists(path))
    return OpenForeignInput(std::make_unique<Demuxer>(path, options.max_pixels), options,
                            contexts.cpu());
  auto file = std::make_unique<InputFile>(path);
  if (file->is_live() && options.is_recorded) EndLiveInputOnInterrupt();
  const std::string start = file->Peek(8);
  if (start.empty()) throw FileError(file->name(), "is empty");

  std::unique_ptr<MovieFile> movie;
  std::optional<FileError> refusal;
  bool is_broken = false;
  try {
    movie = std::make_unique<MovieFile>(*file, contexts.cpu());
  } catch (const Error& error) {
    const bool is_only_ours =
        start.starts_with("PWV1") || start.ends_with("icpf") || ExtensionOf(path) == "pwv1";
    if (is_only_ours || error.status() == KILN_ERROR_OVER_LIMIT)
      throw FileError(file->name(), "{}", error.what());
    refusal = FileError(file->name(), "{}", error.what());
    is_broken = error.status() == KILN_ERROR_CORRUPT && !IsHeif(*file);
  }
  if (!movie || !movie->has_frames())
    return OpenWithFfmpeg(std::move(file), std::move(movie), refusal, is_broken, options, contexts);
  const Context& context = contexts.For(movie->info().stream->codec);
  return OpenCodedInput(ReadMovie(std::move(file), std::move(movie), options.decodes_sound),
                        options, context);
}

}  // namespace kiln::cli
