// Writing movies.

#include "api/context.hpp"
#include "api/guard.hpp"
#include "api/nested.hpp"
#include "movie/frame_file.hpp"
#include "movie/quicktime/writer.hpp"
#include "movie/relabel.hpp"
#include "movie/time.hpp"
#include "picture/color.hpp"
#include "prores/syntax/tables.hpp"

using kiln::BytesAt;
using kiln::Guard;
using kiln::PassOn;
using kiln::Require;
using kiln::RequireArgument;

namespace {

// With its container and its codec, of which either may follow from the other.
std::unique_ptr<kiln::movie::Labels> LabelsFor(const kiln_context& context, kiln_movie_info info) {
  kiln_stream_info stream = kiln::CheckedStream(&context, info.stream);
  if (info.container == KILN_CONTAINER_DEFAULT)
    info.container =
        stream.codec == KILN_CODEC_PYROWAVE ? KILN_CONTAINER_PWV1 : KILN_CONTAINER_QUICKTIME;
  RequireArgument(
      info.container >= KILN_CONTAINER_QUICKTIME && info.container <= KILN_CONTAINER_BARE_PRORES,
      "unknown container ", int{info.container});
  const kiln_codec held =
      info.container == KILN_CONTAINER_PWV1 ? KILN_CODEC_PYROWAVE : KILN_CODEC_PRORES;
  RequireArgument(stream.codec == kiln_codec{} || stream.codec == held,
                  "that container does not hold that codec");
  RequireArgument(info.container == KILN_CONTAINER_QUICKTIME || info.sound_count == 0,
                  "only QuickTime holds sound");
  RequireArgument(
      stream.profile == KILN_PROFILE_UNKNOWN || kiln::prores::Profile::Exists(stream.profile),
      "unknown profile ", int{stream.profile});
  stream.codec = held;
  stream.struct_size = sizeof stream;
  return std::make_unique<kiln::movie::Labels>(info, stream);
}

}  // namespace

struct kiln_recorder {
 public:
  // The labels are checked before a file is made.
  kiln_recorder(const kiln_context& context, const char* path, const kiln_movie_info& info,
                const kiln_recorder_options& options)
      : context_(context.resources),
        labels_(LabelsFor(context, info)),
        asked_(labels_->stream),
        takes_damage_(options.takes_damage != 0),
        sink_(path, options),
        writer_(labels_->info.container == KILN_CONTAINER_QUICKTIME
                    ? WriteQuickTime(sink_, *labels_)
                    : WriteFrameFile(sink_, *labels_)) {}

  ~kiln_recorder() {
    // A forked child must leave its parent's recording alone.
    if (!is_finished_ && frames_ > 0 && !origin_.is_inherited()) Guard([&] { Finish(); });
  }
  kiln_recorder(const kiln_recorder&) = delete;
  kiln_recorder& operator=(const kiln_recorder&) = delete;

  void Encode(const kiln_picture* picture, kiln_frame_options options,
              const kiln_frame_time* time) {
    kiln_stream_info fitted = asked_;
    PassOn(kiln_stream_fit(&fitted, picture));
    if (!encoder_) MakeEncoder(fitted);
    RequireArgument(fitted.alpha_depth == 0 || encoder_info_.alpha_depth != 0,
                    "the picture has alpha, but the first had none; set the stream's alpha_depth, "
                    "or is_opaque");
    options.struct_size = sizeof options;
    options.budget = std::min(options.budget != 0 ? options.budget : encoder_info_.usual_budget,
                              encoder_info_.max_frame_size);
    buffer_.resize(std::max(buffer_.size(), options.budget + encoder_info_.max_alpha_size));
    size_t size = 0;
    PassOn(kiln_encode(encoder_.get(), picture, &options, buffer_.data(), buffer_.size(), &size));
    Write({buffer_.data(), size}, time);
  }

  void Write(kiln::Bytes frame, const kiln_frame_time* stated) {
    RequireOpen();
    RequireArgument(frame.size() <= INT32_MAX, "the frame is over 2 GiB");
    CheckHeader(frame);
    const kiln_frame_time time = stated != nullptr ? *stated : NextTime();
    RequireArgument(
        time.start > last_.start && time.start < kiln::movie::kForever && time.duration > 0,
        "a frame must start after the last one did, and last for some time");
    writer_->Write(frame, time);
    ++frames_;
    last_ = time;
    if (stated != nullptr) anchor_ = {frames_, time.start + kiln::movie::Bounded(time.duration)};
  }

  void WriteSound(uint32_t track, kiln::Bytes samples) {
    RequireOpen();
    RequireArgument(track < labels_->sound.size(), "the movie has no sound track ", track);
    const kiln_sound_track& facts = labels_->sound[track];
    const size_t sample_bytes = size_t{kiln::movie::BytesOf(facts.format)} * facts.channels;
    RequireArgument(samples.size() % sample_bytes == 0, samples.size(),
                    " bytes are not whole samples of ", sample_bytes);
    writer_->WriteSound(track, samples);
  }

  kiln::Bytes Finish() {
    RequireOpen();
    RequireArgument(frames_ > 0, "a movie needs at least one frame");
    is_finished_ = true;
    writer_->Finish();
    sink_.Close();
    return sink_.memory();
  }

 private:
  void RequireOpen() const { RequireArgument(!is_finished_, "the recorder has been finished"); }

  void CheckHeader(kiln::Bytes frame) {
    kiln_stream_info found{.struct_size = sizeof found};
    const kiln_status status = kiln_probe(asked_.codec, frame.data(), frame.size(), &found);
    if (status != KILN_OK && takes_damage_ && frames_ > 0 && !frame.empty()) return;
    PassOn(status);
    if (frames_ == 0) CompleteStream(found);
    const kiln_stream_info& stream = labels_->stream;
    RequireArgument(found.width == stream.width && found.height == stream.height, "the frame is ",
                    found.width, "x", found.height, ", but the movie is ", stream.width, "x",
                    stream.height);
  }

  void MakeEncoder(const kiln_stream_info& fitted) {
    kiln_encoder* encoder = nullptr;
    PassOn(kiln_encoder_create(&context_, &fitted, nullptr, &encoder));
    encoder_.reset(encoder);
    PassOn(kiln_encoder_describe(encoder, &encoder_info_));
    if (frames_ > 0) return;
    labels_->stream = fitted;
    // The encoder converts what it cannot signal, so only its frames tell their colour.
    labels_->stream.color = {};
  }

  // The container takes its labels from the first frame, so that the two agree.
  void CompleteStream(const kiln_stream_info& found) {
    kiln_stream_info& stream = labels_->stream;
    stream.width = found.width;
    stream.height = found.height;
    stream.chroma = found.chroma;
    stream.color = kiln::Merge(stream.color, found.color);
    if (stream.codec != KILN_CODEC_PRORES) return;
    stream.field_order = found.field_order;
    stream.alpha_depth = std::max(stream.alpha_depth, found.alpha_depth);
    if (stream.aspect_numerator == 0) {
      stream.aspect_numerator = found.aspect_numerator;
      stream.aspect_denominator = found.aspect_denominator;
    }
    if (stream.profile != KILN_PROFILE_UNKNOWN) return;
    kiln_stream_info usual = stream;
    const kiln_picture like{sizeof like, kiln::PixelFormat::Planar(found.chroma, 16).id(),
                            found.width, found.height};
    PassOn(kiln_stream_fit(&usual, &like));
    stream.profile = usual.profile;
  }

  // Counted from the last stated time, so that rounding does not add up.
  [[nodiscard]] kiln_frame_time NextTime() const {
    const auto start_of = [&](int64_t frame) {
      return anchor_.time + kiln::movie::Rate::Of(asked_).TicksFor(frame - anchor_.frame,
                                                                   labels_->info.ticks_per_second);
    };
    return {start_of(frames_), start_of(frames_ + 1) - start_of(frames_)};
  }

  kiln::Origin origin_;
  kiln_context context_;
  std::unique_ptr<kiln::movie::Labels> labels_;
  kiln_stream_info asked_;
  bool takes_damage_;
  kiln::movie::Sink sink_;
  std::unique_ptr<kiln::movie::Writer> writer_;
  kiln::Owner<kiln_encoder, kiln_encoder_destroy> encoder_;
  kiln_encoder_info encoder_info_{.struct_size = sizeof(kiln_encoder_info)};
  std::vector<uint8_t> buffer_;
  int64_t frames_ = 0;
  kiln_frame_time last_{-1, 0};
  struct {
    int64_t frame;
    int64_t time;
  } anchor_{};
  bool is_finished_ = false;
};

kiln_status kiln_relabel(const kiln_stream_info* labels, void* frame, size_t size) {
  return Guard([&] {
    kiln::movie::Relabel(kiln::ReadStruct(labels, "labels"), BytesAt(frame, size, "frame"));
  });
}

kiln_status kiln_recorder_create(kiln_context* context, const char* path,
                                 const kiln_movie_info* info, const kiln_recorder_options* options,
                                 kiln_recorder** recorder) {
  return Guard([&] {
    Require(recorder, "recorder") = nullptr;
    *recorder = new kiln_recorder(Require(context, "context"), path, kiln::ReadStruct(info, "info"),
                                  kiln::ReadOptions(options, "options"));
  });
}

void kiln_recorder_destroy(kiln_recorder* recorder) { delete recorder; }

kiln_status kiln_recorder_encode(kiln_recorder* recorder, const kiln_picture* picture,
                                 const kiln_frame_options* options, const kiln_frame_time* time) {
  return Guard([&] {
    Require(recorder, "recorder").Encode(picture, kiln::ReadOptions(options, "options"), time);
  });
}

kiln_status kiln_recorder_write(kiln_recorder* recorder, const void* frame, size_t size,
                                const kiln_frame_time* time) {
  return Guard([&] { Require(recorder, "recorder").Write(BytesAt(frame, size, "frame"), time); });
}

kiln_status kiln_recorder_write_sound(kiln_recorder* recorder, uint32_t track, const void* samples,
                                      size_t size) {
  return Guard(
      [&] { Require(recorder, "recorder").WriteSound(track, BytesAt(samples, size, "samples")); });
}

kiln_status kiln_recorder_finish(kiln_recorder* recorder, const void** data, size_t* size) {
  return Guard([&] {
    const kiln::Bytes memory = Require(recorder, "recorder").Finish();
    if (data != nullptr) *data = memory.data();
    if (size != nullptr) *size = memory.size();
  });
}
