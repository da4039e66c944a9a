#include <algorithm>
#include <random>

#include "framekiln/movie.hpp"
#include "fuzz/targets.hpp"
#include "model/atoms.hpp"
#include "model/require.hpp"
#include "support/recordings.hpp"

namespace kiln::test {
namespace {

using model::Require;

// An index may claim far more than there is time to read, so this takes some from each end.
std::vector<uint64_t> SomeOf(uint64_t count) {
  std::vector<uint64_t> some;
  for (uint64_t i = 0; i < std::min<uint64_t>(count, 6); ++i)
    some.insert(some.end(), {i, count - 1 - i});
  return some;
}

bool Passes(kiln_status status) {
  Require(status != KILN_ERROR_INTERNAL && status != KILN_ERROR_OUT_OF_MEMORY &&
              status != KILN_ERROR_INVALID_ARGUMENT,
          kiln_last_error());
  return status == KILN_OK;
}

// Returns the first frame that can be read, if any.
Buffer CheckFrames(const Movie& movie, Input file) {
  const kiln_movie_info info = movie.Describe();
  Buffer first;
  for (const uint64_t index : SomeOf(info.frame_count)) {
    auto place = Sized<kiln_movie_packet>();
    if (!Passes(kiln_movie_locate(movie.get(), KILN_VIDEO_TRACK, index, &place))) continue;
    Require(place.offset + place.size <= file.size(), "a frame lies outside the file");
    const Buffer frame = movie.Read(index);
    Require(std::ranges::equal(frame, file.subspan(place.offset, place.size)),
            "a frame is not the file's");
    Require(TimecodeAt(info, place.time.start).empty() == (info.timecode_count == 0),
            "a frame has no timecode");
    if (first.empty()) first = frame;
  }
  return first;
}

void CheckSound(const Movie& movie, uint32_t index, const kiln_sound_track& track) {
  for (const uint64_t packet : SomeOf(track.packet_count)) {
    auto place = Sized<kiln_movie_packet>();
    Passes(kiln_movie_locate(movie.get(), static_cast<int32_t>(index), packet, &place));
  }
  if (track.format > KILN_SOUND_F32) return;
  Buffer samples(64 * SampleBytes(track));
  for (const int64_t position : {int64_t{-9}, track.start, track.end / 2, track.end - 32})
    Passes(kiln_movie_read_sound(movie.get(), index, position, samples.data(), samples.size()));
}

// Whatever labels a movie gives, a recorder takes them, and makes a movie that opens.
void CheckCopying(const Context& context, kiln_movie_info info, const Buffer& frame) {
  auto probed = Sized<kiln_stream_info>();
  if (frame.empty() ||
      kiln_probe(info.stream->codec, frame.data(), frame.size(), &probed) != KILN_OK)
    return;
  if (probed.width != info.stream->width || probed.height != info.stream->height) return;
  std::vector<kiln_sound_track> sound(info.sound, info.sound + info.sound_count);
  std::erase_if(sound, [](const kiln_sound_track& track) { return track.format > KILN_SOUND_F32; });
  info.sound = sound.data();
  info.sound_count = static_cast<uint32_t>(sound.size());
  Recorder recorder(context, *info.stream, info);
  recorder.Write(frame, kiln_frame_time{0, 1});
  const Input copy = recorder.Finish();
  Require(Movie(context, {.data = copy.data(), .size = copy.size()}).Read(0).size() >= 8,
          "the copy has no frame");
}

// Opens the input with these options, and reads some of everything.
std::optional<Movie> CheckMovie(Input input, kiln_movie_options options) {
  static const Context kContext({.threads = 1, .max_pixels = 1 << 16});
  options.data = input.data();
  options.size = input.size();
  std::optional<Movie> movie;
  try {
    movie.emplace(kContext, options);
  } catch (const Error& error) {
    Passes(error.status());
    return std::nullopt;
  }
  auto last = Sized<kiln_movie_packet>();
  kiln_movie_locate(movie->get(), KILN_VIDEO_TRACK, UINT64_MAX, &last);
  const kiln_movie_info info = movie->Describe();
  for (uint32_t i = 0; i < info.sound_count; ++i) CheckSound(*movie, i, info.sound[i]);
  const Buffer frame = CheckFrames(*movie, input);
  if (info.container == KILN_CONTAINER_QUICKTIME) CheckCopying(kContext, info, frame);
  return movie;
}

}  // namespace

void FuzzMovieReader(Input input) {
  if (input.empty()) return;
  const uint32_t choices = input.size() / 4;
  const std::optional<Movie> movie =
      CheckMovie(input, {.is_lazy = choices % 2, .any_codec = choices / 2 % 2});
  // A movie that opens is also the good clip by which its own start is salvaged.
  const bool is_good = movie && movie->Describe().container == KILN_CONTAINER_QUICKTIME &&
                       movie->Describe().stream->codec == KILN_CODEC_PRORES;
  CheckMovie(input.first(input.size() - input.size() / 3 * (is_good ? 1 : 0)),
             {.is_lazy = choices % 2, .salvage = 1, .like = is_good ? movie->get() : nullptr});
}

Buffer MovieSeed(uint32_t seed) {
  std::mt19937 random(seed);
  const AnyMovie made(seed, 2 + seed % 3, 40);
  if (seed % 4 == 1) return made.Record().StateAfter(7 + seed % 9);
  Buffer file = made.Record().StateAfter(SIZE_MAX);
  if (made.container != KILN_CONTAINER_QUICKTIME || seed % 4 != 0) return file;
  // Edits, and sound that passes for compressed.
  model::Atom root = model::Atom::Parse(file);
  for (model::Atom* track : root.All("trak")) {
    track->SetEdits({{random() % 50, -1}, {random() % 3000, random() % 20}, {random() % 3000, 0}});
    std::string& description = track->First("stsd").body;
    if (description.substr(12, 4) == "lpcm" && random() % 2 == 0)
      description.replace(12, 4, "ima4");
  }
  return root.Write();
}

}  // namespace kiln::test
