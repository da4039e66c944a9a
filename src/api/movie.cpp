// Reading movies.

#include <mutex>

#include "api/context.hpp"
#include "api/guard.hpp"
#include "api/nested.hpp"
#include "movie/pcm.hpp"
#include "movie/reader.hpp"
#include "movie/salvage/reader.hpp"
#include "movie/timecode.hpp"

using kiln::BytesAt;
using kiln::Guard;
using kiln::Require;
using kiln::RequireArgument;

// The mutex guards the index. Frames and sound are read and decoded outside it.
struct kiln_movie {
 public:
  kiln_movie(const kiln_context& context, const char* path, const kiln_movie_options& options)
      : context_(context.resources), source_(path, options), reader_(Open(options)) {
    if (options.is_lazy == 0) reader_->FindFrames(UINT64_MAX);
  }

  [[nodiscard]] kiln_movie_info Describe() const {
    const std::lock_guard lock(mutex_);
    return reader_->labels().View();
  }

  kiln_movie_packet Locate(int32_t track, uint64_t index) {
    const std::lock_guard lock(mutex_);
    if (track == KILN_VIDEO_TRACK) return reader_->Frame(index);
    RequireArgument(SoundTrack(track).format == KILN_SOUND_COMPRESSED,
                    "the track's sound is not compressed");
    return reader_->SoundPacket(track, index);
  }

  void Read(uint64_t index, const kiln_movie_packet& frame, uint8_t* to) const {
    const size_t count = source_.Read(frame.offset, {to, frame.size});
    if (count < frame.size) kiln::movie::FailCutOff(index, count, frame.size);
  }

  void Decode(uint64_t index, kiln_picture* picture) {
    const kiln_movie_packet frame = Locate(KILN_VIDEO_TRACK, index);
    Worker worker = TakeWorker(frame.stream);
    if (frame.size > worker.capacity) {
      worker.capacity = size_t{frame.size} + frame.size / 8;
      worker.frame = std::make_unique_for_overwrite<uint8_t[]>(worker.capacity);
    }
    Read(index, frame, worker.frame.get());
    const kiln_status status =
        kiln_decode(worker.decoder.get(), worker.frame.get(), frame.size, picture);
    const std::string cause = status != KILN_OK ? kiln_last_error() : "";
    std::unique_lock lock(mutex_);
    idle_.push_back(std::move(worker));
    const kiln_alpha_mode alpha_mode = reader_->labels().info.alpha_mode;
    lock.unlock();
    if (status == KILN_OK || status == KILN_ERROR_DAMAGED)
      kiln::PassOn(kiln_picture_straighten(&context_, picture, alpha_mode));
    if (status != KILN_OK) kiln::Fail(status, "frame ", index, ": ", cause);
  }

  void ReadSound(uint32_t track, int64_t position, kiln::MutableBytes to) {
    std::unique_lock lock(mutex_);
    const kiln_sound_track facts = SoundTrack(track);
    RequireArgument(facts.format <= KILN_SOUND_F32, "the track's sound is not PCM");
    const size_t sample_bytes = size_t{kiln::movie::BytesOf(facts.format)} * facts.channels;
    RequireArgument(to.size() % sample_bytes == 0, to.size(), " bytes are not whole samples of ",
                    sample_bytes);
    const kiln::movie::PcmCoding coding = reader_->CodingOf(track);
    bool is_whole = true;
    for (position = kiln::movie::Bounded(position); !to.empty(); lock.lock()) {
      const kiln::movie::SoundPiece piece = reader_->SoundAt(track, position);
      lock.unlock();
      const auto samples =
          static_cast<size_t>(std::min<uint64_t>(piece.samples, to.size() / sample_bytes));
      const kiln::MutableBytes part = to.first(samples * sample_bytes);
      if (!piece.offset) std::ranges::fill(part, 0);
      if (piece.offset && !ReadPcm(source_, *piece.offset, coding, part)) is_whole = false;
      to = to.subspan(part.size());
      position += static_cast<int64_t>(samples);
    }
    if (!is_whole) kiln::Fail(KILN_ERROR_DAMAGED, "the file is cut off in its sound");
  }

 private:
  // Each thread that is decoding has one.
  struct Worker {
    const kiln_stream_info* stream;
    kiln::Owner<kiln_decoder, kiln_decoder_destroy> decoder;
    std::unique_ptr<uint8_t[]> frame;
    size_t capacity = 0;
  };

  std::unique_ptr<kiln::movie::Reader> Open(const kiln_movie_options& options) {
    const auto check = [&](const kiln_stream_info& stream) {
      context_.resources->CheckStream(stream);
    };
    RequireArgument(options.like == nullptr || options.salvage != 0, "like needs salvage");
    if (options.salvage == 0) return kiln::movie::Reader::Open(source_, options, check);
    if (options.like == nullptr) return Salvage(source_, options, check, nullptr);
    const std::lock_guard lock(options.like->mutex_);
    return Salvage(source_, options, check, options.like->reader_.get());
  }

  [[nodiscard]] const kiln_sound_track& SoundTrack(int64_t track) const {
    const std::vector<kiln_sound_track>& sound = reader_->labels().sound;
    RequireArgument(track >= 0 && track < std::ssize(sound), "the movie has no sound track ",
                    track);
    return sound[static_cast<size_t>(track)];
  }

  Worker TakeWorker(const kiln_stream_info* stream) {
    Worker worker{};
    if (const std::lock_guard lock(mutex_); !idle_.empty()) {
      worker = std::move(idle_.back());
      idle_.pop_back();
    }
    if (worker.stream == stream) return worker;
    kiln_decoder* decoder = nullptr;
    kiln::PassOn(kiln_decoder_create(&context_, stream, &decoder));
    worker.decoder.reset(decoder);
    worker.stream = stream;
    return worker;
  }

  kiln_context context_;
  kiln::movie::Source source_;
  mutable std::mutex mutex_;
  std::unique_ptr<kiln::movie::Reader> reader_;
  std::vector<Worker> idle_;
};

kiln_status kiln_timecode_at(const kiln_movie_info* info, int64_t time, char label[16]) {
  return Guard([&] {
    Require(label, "label") = 0;
    kiln_movie_info ours = kiln::ReadStruct(info, "info");
    if (ours.timecode_count == 0) return;
    const kiln_stream_info stream = kiln::ReadStruct(ours.stream, "stream");
    ours.stream = &stream;
    RequireArgument(ours.timecodes != nullptr && ours.ticks_per_second != 0,
                    "the timecodes are null, or there are no ticks_per_second");
    std::ranges::copy(kiln::movie::TimecodeAt(ours, time).ToTimecode().label, label);
  });
}

kiln_status kiln_movie_open(kiln_context* context, const char* path,
                            const kiln_movie_options* options, kiln_movie** movie) {
  return Guard([&] {
    Require(movie, "movie") = nullptr;
    *movie =
        new kiln_movie(Require(context, "context"), path, kiln::ReadOptions(options, "options"));
  });
}

void kiln_movie_close(kiln_movie* movie) { delete movie; }

kiln_status kiln_movie_describe(const kiln_movie* movie, kiln_movie_info* info) {
  return Guard([&] { kiln::WriteStruct(Require(movie, "movie").Describe(), info, "info"); });
}

kiln_status kiln_movie_decode(kiln_movie* movie, uint64_t frame, kiln_picture* picture) {
  return Guard([&] { Require(movie, "movie").Decode(frame, picture); });
}

kiln_status kiln_movie_read(kiln_movie* movie, uint64_t frame, void* buffer, size_t capacity,
                            size_t* size) {
  return Guard([&] {
    Require(size, "size") = 0;
    const kiln_movie_packet found = Require(movie, "movie").Locate(KILN_VIDEO_TRACK, frame);
    *size = found.size;
    if (capacity < found.size) {
      kiln::Fail(KILN_ERROR_BUFFER_TOO_SMALL, "the buffer has ", capacity,
                 " bytes, but the frame has ", found.size);
    }
    movie->Read(frame, found, BytesAt(buffer, capacity, "buffer").data());
  });
}

kiln_status kiln_movie_locate(kiln_movie* movie, int32_t track, uint64_t index,
                              kiln_movie_packet* packet) {
  return Guard(
      [&] { kiln::WriteStruct(Require(movie, "movie").Locate(track, index), packet, "packet"); });
}

kiln_status kiln_movie_read_sound(kiln_movie* movie, uint32_t track, int64_t position, void* buffer,
                                  size_t size) {
  return Guard(
      [&] { Require(movie, "movie").ReadSound(track, position, BytesAt(buffer, size, "buffer")); });
}
