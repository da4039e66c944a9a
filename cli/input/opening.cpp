#include "input/opening.hpp"

#include "input/coded_input.hpp"
#include "input/container_reader.hpp"
#include "input/foreign_input.hpp"
#include "input/heif.hpp"
#include "input/joined_reader.hpp"
#include "input/movie_reader.hpp"
#include "input/repair_advice.hpp"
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
  return OpenCodedInput(ReadContainer(std::move(demuxer), options.salvages), options,
                        contexts.For(KILN_CODEC_PRORES));
}

// These two can be read up to a cut without any index.
bool IsMatroskaOrMxf(std::string_view start) {
  return start.starts_with("\x1A\x45\xDF\xA3") || start.starts_with("\x06\x0E\x2B\x34");
}

std::unique_ptr<VideoInput> OpenToSalvage(std::unique_ptr<InputFile> file,
                                          const InputOptions& options, const Context& context) {
  std::optional<InputFile> good_file;
  std::optional<MovieFile> good;
  if (!options.like.empty()) {
    good_file.emplace(options.like);
    About(good_file->name(), [&] { good.emplace(*good_file, context); });
    if (good->info().container != KILN_CONTAINER_QUICKTIME || !good->has_frames())
      throw FileError(good_file->name(), "is not a QuickTime file of ProRes, which --like needs");
  }
  auto movie = About(file->name(), [&] {
    return std::make_unique<MovieFile>(*file, context, good ? &*good : nullptr);
  });
  return OpenCodedInput(ReadMovie(std::move(file), std::move(movie), options.decodes_sound),
                        options, context);
}

}  // namespace

std::unique_ptr<VideoInput> OpenByContents(const InputOptions& options, Contexts& contexts) {
  if (!options.later_paths.empty())
    return OpenCodedInput(ReadJoined(options, contexts), options, contexts.cpu());
  const std::string& path = options.path;
  if (NamesNumberedImages(path))
    return OpenForeignInput(std::make_unique<Demuxer>(path, options.max_pixels), options,
                            contexts.cpu());
  auto file = std::make_unique<InputFile>(path);
  if (file->is_live() && options.is_recorded) EndLiveInputOnInterrupt();
  const std::string start = file->Peek(8);
  if (start.empty()) throw FileError(file->name(), "is empty");
  if (options.salvages && !IsMatroskaOrMxf(start)) {
    if (file->is_live()) throw FileError(file->name(), "is a pipe, but repair needs a file");
    return OpenToSalvage(std::move(file), options, contexts.cpu());
  }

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
    refusal = WithRepairAdvice({file->name(), "{}", error.what()});
    is_broken = error.status() == KILN_ERROR_CORRUPT && !IsHeif(*file);
  }
  if (!movie || !movie->has_frames())
    return OpenWithFfmpeg(std::move(file), std::move(movie), refusal, is_broken, options, contexts);
  const Context& context = contexts.For(movie->info().stream->codec);
  return OpenCodedInput(ReadMovie(std::move(file), std::move(movie), options.decodes_sound),
                        options, context);
}

}  // namespace kiln::cli
