#include "race.hpp"

#include <cmath>
#include <fstream>
#include <iterator>
#include <thread>

#include <fmt/format.h>

#include "../cli/timing.hpp"
#include "contender.hpp"
#include "framekiln/pyrowave.h"

namespace kiln::bench {
namespace {

using cli::Profile;
using cli::Series;
using cli::Stopwatch;

constexpr int kWarmUpFrames = 3;
// Contenders take turns, so that drift in the machine's speed meets them all.
constexpr int kTurns = 4;

// A picture in ordinary memory, as most callers have, or in memory registered with the context.
class HeapPicture : public kiln_picture {
 public:
  HeapPicture(const kiln_stream_info& stream, kiln_pixel_format pixel_format,
              const Context* registrar)
      : kiln_picture(Sized<kiln_picture>(
            {.format = pixel_format, .width = stream.width, .height = stream.height})),
        registrar_(registrar) {
    size_t size = 0;
    Check(kiln_picture_measure(this, &size));
    bytes_.resize(size);
    Check(kiln_picture_attach(this, bytes_.data(), size));
    if (registrar_ != nullptr) Check(kiln_memory_register(registrar_->get(), bytes_.data(), size));
  }
  ~HeapPicture() {
    if (registrar_ != nullptr) kiln_memory_release(registrar_->get(), bytes_.data());
  }
  HeapPicture(const HeapPicture&) = delete;
  HeapPicture& operator=(const HeapPicture&) = delete;

  [[nodiscard]] int LargestDifference(const HeapPicture& other) const {
    int largest = 0;
    for (size_t i = 0; i < bytes_.size(); ++i)
      largest = std::max(largest, std::abs(bytes_[i] - other.bytes_[i]));
    return largest;
  }

 private:
  const Context* registrar_;
  std::vector<uint8_t> bytes_;
};

class Framekiln final : public Contender {
 public:
  Framekiln(const Context& context, const kiln_stream_info& stream, kiln_encoder_options options)
      : encoder_(context, stream, options), decoder_(context, stream) {}

  size_t Encode(const kiln_picture& picture, std::span<uint8_t> buffer) override {
    encoded_last_ = true;
    return encoder_.Encode(picture, buffer).size();
  }
  void Decode(std::span<const uint8_t> frame, kiln_picture& picture) override {
    encoded_last_ = false;
    decoder_.Decode(frame, picture);
  }
  [[nodiscard]] kiln_timings Timings() const override {
    return encoded_last_ ? encoder_.Timings() : decoder_.Timings();
  }

 private:
  Encoder encoder_;
  Decoder decoder_;
  bool encoded_last_ = false;
};

struct Entry {
  std::string name;
  std::unique_ptr<Contender> contender;
  std::vector<uint8_t> frame;
};

struct Source {
  kiln_stream_info stream = Sized<kiln_stream_info>();
  std::vector<uint8_t> frame;
};

Source ReadFirstFrame(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot open it");
  const auto read = [&](size_t size) {
    std::vector<uint8_t> bytes(size);
    file.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
    if (!file) throw std::runtime_error("it is cut off");
    return bytes;
  };
  Source source;
  Check(kiln_pwv1_read_header(read(KILN_PWV1_HEADER_SIZE).data(), KILN_PWV1_HEADER_SIZE,
                              &source.stream));
  const std::vector<uint8_t> size = read(4);
  source.frame = read(size[0] | size[1] << 8 | size[2] << 16 | size_t{size[3]} << 24);
  return source;
}

size_t UsualBudget(const kiln_stream_info& stream) {
  const double share_of_1080p = stream.width * (stream.height / (1920.0 * 1080));
  return std::llround(400'000 * std::pow(3, std::log2(share_of_1080p) / 2));
}

template <class Call>
void Time(const char* job, std::vector<Entry>& entries, const Settings& settings, Call call) {
  for (Entry& entry : entries) {
    for (int i = 0; i < kWarmUpFrames; ++i) call(entry);
    entry.contender->Report();
  }
  std::vector<Profile> profiles(entries.size());
  for (size_t turn = 0; turn < kTurns * entries.size(); ++turn) {
    Entry& entry = entries[turn % entries.size()];
    for (int i = 0; i * kTurns < settings.frames; ++i) {
      const Stopwatch stopwatch;
      call(entry);
      const double elapsed = stopwatch.microseconds();
      profiles[turn % entries.size()].Add(elapsed, entry.contender->Timings());
      if (settings.pace == 0) continue;
      std::this_thread::sleep_for(
          std::chrono::duration<double>(1 / settings.pace - stopwatch.seconds()));
    }
  }
  for (size_t i = 0; i < entries.size(); ++i) {
    const Series& whole = profiles[i].whole;
    fmt::print("  {} {:10} median {:8.1f} us, 99th percentile {:8.1f} us", job, entries[i].name,
               whole.Median(), whole.Percentile(99));
    if (i > 0) fmt::print(", {:.2f} times ours", whole.Median() / profiles[0].whole.Median());
    fmt::print("\n   ");
    for (const Series& stage : profiles[i].stages)
      fmt::print(" {} {:.1f};", stage.name, stage.Median());
    for (const std::string& line : entries[i].contender->Report()) {
      fmt::print(" {};", line.substr(0, line.find('\n')));
    }
    fmt::print("\n");
  }
}

}  // namespace

void Race(const std::string& path, const Settings& settings) {
  const Source source = ReadFirstFrame(path);
  const kiln_stream_info& stream = source.stream;
  const Context context(settings.context);
  const kiln_pixel_format format =
      settings.format != 0
          ? settings.format
          : KILN_FORMAT(KILN_LAYOUT_YUV420 + int{stream.chroma}, std::max(stream.bit_depth, 8U));
  const Context* registrar = settings.registers_memory ? &context : nullptr;
  HeapPicture original(stream, format, registrar);
  HeapPicture decoded(stream, format, registrar);
  Decoder(Context(), stream).Decode(source.frame, original);

  std::vector<Entry> entries;
  entries.push_back({"Framekiln", std::make_unique<Framekiln>(context, stream, settings.encoder)});
  if (!settings.upstream.empty())
    entries.push_back({"upstream", LoadUpstream(settings.upstream, stream)});
  std::vector<uint8_t> buffer(settings.budget != 0 ? settings.budget : UsualBudget(stream));
  fmt::print("{}: {}x{} in {} bytes, on {}{}\n", path, stream.width, stream.height, buffer.size(),
             cli::DeviceOf(context), entries.size() == 1 ? "; the rival is absent" : "");

  Time("encode", entries, settings,
       [&](Entry& entry) { entry.contender->Encode(original, buffer); });
  for (Entry& entry : entries) {
    entry.frame = buffer;
    entry.frame.resize(entry.contender->Encode(original, entry.frame));
  }
  // All decode the same frame: the rival's, if there is one.
  Time("decode", entries, settings,
       [&](Entry& entry) { entry.contender->Decode(entries.back().frame, decoded); });

  HeapPicture reference(stream, format, nullptr);
  for (const Entry& entry : entries) {
    double errors[3];
    Check(kiln_pyrowave_weighted_error(context.get(), &stream, &original, entry.frame.data(),
                                       entry.frame.size(), errors));
    fmt::print(
        "  {}'s frame: {} bytes, weighted error {:.4e}; largest difference from our CPU decoder:",
        entry.name, entry.frame.size(), errors[0] + errors[1] + errors[2]);
    Decoder(Context(), stream).Decode(entry.frame, reference);
    for (const Entry& reader : entries) {
      reader.contender->Decode(entry.frame, decoded);
      fmt::print(" {} {}", reader.name, decoded.LargestDifference(reference));
    }
    fmt::print("\n");
  }
}

}  // namespace kiln::bench
