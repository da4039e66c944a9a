// The C++ layer over movie.h, which documents each call.
#pragma once

#include <array>
#include <filesystem>

#include "framekiln/framekiln.hpp"
#include "framekiln/movie.h"

namespace kiln {
inline namespace api {

[[nodiscard]] inline std::string TimecodeAt(kiln_movie_info info, int64_t time) {
  std::array<char, sizeof(kiln_timecode::label)> label{};
  info = Sized(info);
  Check(kiln_timecode_at(&info, time, label.data()));
  return label.data();
}

inline void Relabel(kiln_stream_info labels, std::span<uint8_t> frame) {
  labels = Sized(labels);
  Check(kiln_relabel(&labels, frame.data(), frame.size()));
}

// Of one instant of all channels of PCM sound.
[[nodiscard]] inline size_t SampleBytes(const kiln_sound_track& track) {
  const size_t each = track.format == KILN_SOUND_S16 ? 2 : track.format == KILN_SOUND_S24 ? 3 : 4;
  return each * track.channels;
}

class Movie {
 public:
  Movie(const Context& context, const std::filesystem::path& path,
        kiln_movie_options options = {}) {
    Open(context, reinterpret_cast<const char*>(path.u8string().c_str()), options);
  }
  // From memory or the caller's I/O, as the options say.
  Movie(const Context& context, kiln_movie_options options) { Open(context, nullptr, options); }

  [[nodiscard]] kiln_movie_info Describe() const {
    auto info = Sized<kiln_movie_info>();
    Check(kiln_movie_describe(get(), &info));
    return info;
  }

  [[nodiscard]] uint32_t width() const { return Describe().stream->width; }
  [[nodiscard]] uint32_t height() const { return Describe().stream->height; }
  [[nodiscard]] uint64_t frame_count() const { return Describe().frame_count; }

  void Decode(uint64_t frame, kiln_picture& picture) const {
    Check(kiln_movie_decode(get(), frame, &picture));
  }

  [[nodiscard]] kiln_movie_packet Locate(uint64_t index, int32_t track = KILN_VIDEO_TRACK) const {
    auto packet = Sized<kiln_movie_packet>();
    Check(kiln_movie_locate(get(), track, index, &packet));
    return packet;
  }

  [[nodiscard]] std::vector<uint8_t> Read(uint64_t frame) const {
    std::vector<uint8_t> bytes(Locate(frame).size);
    size_t size = 0;
    Check(kiln_movie_read(get(), frame, bytes.data(), bytes.size(), &size));
    return bytes;
  }

  template <class Sample>
  void ReadSound(uint32_t track, int64_t position, std::span<Sample> samples) const {
    Check(kiln_movie_read_sound(get(), track, position, samples.data(), samples.size_bytes()));
  }

  [[nodiscard]] kiln_movie* get() const { return handle_.get(); }

 private:
  void Open(const Context& context, const char* path, kiln_movie_options options) {
    options = Sized(options);
    kiln_movie* handle = nullptr;
    Check(kiln_movie_open(context.get(), path, &options, &handle));
    handle_.reset(handle);
  }

  std::unique_ptr<kiln_movie, void (*)(kiln_movie*)> handle_{nullptr, kiln_movie_close};
};

// `stream` takes the place of the one in `labels`.
class Recorder {
 public:
  Recorder(const Context& context, const std::filesystem::path& path, kiln_stream_info stream,
           kiln_movie_info labels = {}, kiln_recorder_options options = {}) {
    Create(context, reinterpret_cast<const char*>(path.u8string().c_str()), stream, labels,
           options);
  }
  // Into memory or the caller's I/O, as the options say.
  Recorder(const Context& context, kiln_stream_info stream, kiln_movie_info labels = {},
           kiln_recorder_options options = {}) {
    Create(context, nullptr, stream, labels, options);
  }

  void Encode(const kiln_picture& picture, std::optional<kiln_frame_time> time = std::nullopt,
              kiln_frame_options options = {}) {
    options = Sized(options);
    Check(kiln_recorder_encode(get(), &picture, &options, time ? &*time : nullptr));
  }

  void Write(std::span<const uint8_t> frame, std::optional<kiln_frame_time> time = std::nullopt) {
    Check(kiln_recorder_write(get(), frame.data(), frame.size(), time ? &*time : nullptr));
  }

  template <class Sample>
  void WriteSound(uint32_t track, std::span<Sample> samples) {
    Check(kiln_recorder_write_sound(get(), track, samples.data(), samples.size_bytes()));
  }

  // Returns the movie if it is in memory.
  std::span<const uint8_t> Finish() {
    const void* data = nullptr;
    size_t size = 0;
    Check(kiln_recorder_finish(get(), &data, &size));
    return {static_cast<const uint8_t*>(data), size};
  }

  [[nodiscard]] kiln_recorder* get() const { return handle_.get(); }

 private:
  void Create(const Context& context, const char* path, kiln_stream_info stream,
              kiln_movie_info labels, kiln_recorder_options options) {
    stream = Sized(stream);
    labels = Sized(labels);
    labels.stream = &stream;
    options = Sized(options);
    kiln_recorder* handle = nullptr;
    Check(kiln_recorder_create(context.get(), path, &labels, &options, &handle));
    handle_.reset(handle);
  }

  std::unique_ptr<kiln_recorder, void (*)(kiln_recorder*)> handle_{nullptr, kiln_recorder_destroy};
};

}  // namespace api
}  // namespace kiln
