// A header-only C++ layer over framekiln.h: objects own their handles, and failures throw
// kiln::Error. The C header documents each call.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "framekiln/framekiln.h"

namespace kiln {
// Keeps these names apart from the library's own when it is linked statically.
inline namespace api {

class Error : public std::runtime_error {
 public:
  Error(kiln_status status, const char* message) : std::runtime_error(message), status_(status) {}
  [[nodiscard]] kiln_status status() const { return status_; }

 private:
  kiln_status status_;
};

inline void Check(kiln_status status) {
  if (status != KILN_OK) throw Error(status, kiln_last_error());
}

// Any struct of the C API with its struct_size set: Sized<kiln_picture>() or Sized(options).
template <class Struct>
[[nodiscard]] Struct Sized(Struct value = {}) {
  value.struct_size = sizeof(Struct);
  return value;
}

[[nodiscard]] inline kiln_stream_info Probe(kiln_codec codec, std::span<const uint8_t> frame) {
  auto info = Sized<kiln_stream_info>();
  Check(kiln_probe(codec, frame.data(), frame.size(), &info));
  return info;
}

[[nodiscard]] inline kiln_stream_info Fit(kiln_stream_info wanted, kiln_picture picture) {
  wanted = Sized(wanted);
  picture = Sized(picture);
  Check(kiln_stream_fit(&wanted, &picture));
  return wanted;
}

[[nodiscard]] inline kiln_format_info Describe(kiln_pixel_format format) {
  auto info = Sized<kiln_format_info>();
  Check(kiln_format_describe(format, &info));
  return info;
}

[[nodiscard]] inline std::vector<kiln_pixel_format> PixelFormats() {
  std::vector<kiln_pixel_format> formats;
  for (kiln_pixel_format next = KILN_FORMAT_YUV420P; next != 0; next = Describe(next).next) {
    formats.push_back(next);
  }
  return formats;
}

[[nodiscard]] inline std::vector<kiln_gpu_info> Gpus() {
  std::vector<kiln_gpu_info> gpus;
  auto gpu = Sized<kiln_gpu_info>();
  while (kiln_gpu_describe(static_cast<uint32_t>(gpus.size()), &gpu) == KILN_OK) {
    gpus.push_back(gpu);
  }
  return gpus;
}

[[nodiscard]] inline std::vector<std::string> InstructionSets() {
  std::vector<std::string> names;
  while (const char* name = kiln_instruction_set(static_cast<uint32_t>(names.size()))) {
    names.emplace_back(name);
  }
  return names;
}

// Copies share one context.
class Context {
 public:
  explicit Context(kiln_context_options options = {}) {
    options = Sized(options);
    kiln_context* handle = nullptr;
    Check(kiln_context_create(&options, &handle));
    handle_.reset(handle, kiln_context_destroy);
  }

  // Takes over a context from the C API.
  static Context Adopt(kiln_context* handle) {
    return {{handle, kiln_context_destroy}, std::in_place};
  }

  [[nodiscard]] kiln_context_info Describe() const {
    auto info = Sized<kiln_context_info>();
    Check(kiln_context_describe(get(), &info));
    return info;
  }

  [[nodiscard]] kiln_context* get() const { return handle_.get(); }

 private:
  Context(std::shared_ptr<kiln_context> handle, std::in_place_t /*unused*/)
      : handle_(std::move(handle)) {}

  std::shared_ptr<kiln_context> handle_;
};

// Throws for the first broken rule, and returns advice.
inline std::vector<std::string> Verify(const Context& context, kiln_stream_info stream,
                                       std::span<const uint8_t> frame) {
  std::vector<std::string> advice;
  const auto keep = [](void* to, const char* message) {
    static_cast<std::vector<std::string>*>(to)->emplace_back(message);
  };
  stream = Sized(stream);
  Check(kiln_verify(context.get(), &stream, frame.data(), frame.size(), keep, &advice));
  return advice;
}

// A picture that owns its planes, back to back in memory from kiln_memory_allocate.
class Picture : public kiln_picture {
 public:
  Picture(const Context& context, kiln_pixel_format pixel_format, uint32_t columns, uint32_t rows)
      : kiln_picture(Sized<kiln_picture>()), memory_(nullptr, Release{context}) {
    format = pixel_format;
    width = columns;
    height = rows;
    Check(kiln_picture_measure(this, &size_));
    void* data = nullptr;
    Check(kiln_memory_allocate(context.get(), size_, &data));
    memory_.reset(static_cast<uint8_t*>(data));
    Check(kiln_picture_attach(this, data, size_));
  }

  [[nodiscard]] std::span<uint8_t> bytes() const { return {memory_.get(), size_}; }

 private:
  struct Release {
    Context context;
    void operator()(uint8_t* data) const { kiln_memory_release(context.get(), data); }
  };

  std::unique_ptr<uint8_t, Release> memory_;
  size_t size_ = 0;
};

class Decoder {
 public:
  Decoder(const Context& context, kiln_stream_info stream) {
    stream = Sized(stream);
    kiln_decoder* handle = nullptr;
    Check(kiln_decoder_create(context.get(), &stream, &handle));
    handle_.reset(handle);
  }

  [[nodiscard]] kiln_decoder_info Describe(std::span<const uint8_t> frame = {}) const {
    auto info = Sized<kiln_decoder_info>();
    Check(kiln_decoder_describe(get(), frame.data(), frame.size(), &info));
    return info;
  }

  void SetCrop(const std::optional<kiln_rectangle>& crop) {
    Check(kiln_decoder_set_crop(get(), crop ? &*crop : nullptr));
  }

  // Damage still gives a picture, so it is returned as a description instead of being thrown.
  [[nodiscard]] std::optional<std::string> DecodeDespiteDamage(std::span<const uint8_t> frame,
                                                               kiln_picture& picture) {
    const kiln_status status = kiln_decode(get(), frame.data(), frame.size(), &picture);
    if (status == KILN_ERROR_DAMAGED) return kiln_last_error();
    Check(status);
    return std::nullopt;
  }

  void Decode(std::span<const uint8_t> frame, kiln_picture& picture) {
    Check(kiln_decode(get(), frame.data(), frame.size(), &picture));
  }

  [[nodiscard]] kiln_timings Timings() const {
    auto timings = Sized<kiln_timings>();
    Check(kiln_decoder_timings(get(), &timings));
    return timings;
  }

  [[nodiscard]] kiln_decoder* get() const { return handle_.get(); }

 private:
  std::unique_ptr<kiln_decoder, void (*)(kiln_decoder*)> handle_{nullptr, kiln_decoder_destroy};
};

class Encoder {
 public:
  Encoder(const Context& context, kiln_stream_info stream, kiln_encoder_options options = {}) {
    stream = Sized(stream);
    options = Sized(options);
    kiln_encoder* handle = nullptr;
    Check(kiln_encoder_create(context.get(), &stream, &options, &handle));
    handle_.reset(handle);
  }

  // Returns the part of the buffer that holds the frame.
  [[nodiscard]] std::span<uint8_t> Encode(const kiln_picture& picture, std::span<uint8_t> buffer,
                                          kiln_frame_options options = {}) {
    options = Sized(options);
    size_t size = 0;
    Check(kiln_encode(get(), &picture, &options, buffer.data(), buffer.size(), &size));
    return buffer.first(size);
  }

  [[nodiscard]] kiln_encoder_info Describe() const {
    auto info = Sized<kiln_encoder_info>();
    Check(kiln_encoder_describe(get(), &info));
    return info;
  }

  [[nodiscard]] kiln_timings Timings() const {
    auto timings = Sized<kiln_timings>();
    Check(kiln_encoder_timings(get(), &timings));
    return timings;
  }

  [[nodiscard]] kiln_encoder* get() const { return handle_.get(); }

 private:
  std::unique_ptr<kiln_encoder, void (*)(kiln_encoder*)> handle_{nullptr, kiln_encoder_destroy};
};

}  // namespace api
}  // namespace kiln
