#include "prores/gpu/encoder.hpp"

#include <array>
#include <cstring>
#include <optional>

#include "gpu/scaler.hpp"
#include "prores/gpu/encode_plan.hpp"
#include "vulkan/device_picture.hpp"
#include "vulkan/frame_ring.hpp"

namespace kiln::prores {
namespace {

using vulkan::Buffer;
using vulkan::Placement;

constexpr size_t kWordBytes = 4;
constexpr uint32_t kNotRun = UINT32_MAX;
// Large enough to be worth a thread.
constexpr size_t kBytesPerTask = size_t{128} << 10;
// More threads than this gain nothing on memory's bandwidth.
constexpr int kMaxWorkers = 16;

// What the frames with one count of pictures share.
struct Setup {
  Setup(const vulkan::Device& device, const Settings& settings, const FrameHeader& header)
      : plan(settings, header) {
    const std::vector<uint8_t> bytes = plan.Tables();
    tables = Buffer(device, bytes.size(), Placement::kUpload);
    std::ranges::copy(bytes, tables.data());
  }

  EncodePlan plan;
  Buffer tables;
};

// What one frame in flight needs for itself.
struct Slot {
  explicit Slot(vulkan::Device& device) : commands(device) {}

  // Empty if its record points outside the result.
  [[nodiscard]] Bytes StringOf(int slice, int component) const {
    const size_t record =
        kResultHeaderWords + size_t{kRecordWords} * (kMaxComponents * slice + component);
    const auto [word, size] =
        LoadLittle<std::array<uint32_t, kRecordWords>>(result.data() + kWordBytes * record);
    const bool is_inside = uint64_t{word} * kWordBytes + size <= result.size();
    return is_inside ? Bytes(result.data() + kWordBytes * word, size) : Bytes();
  }

  [[nodiscard]] Slice SliceAt(int number) const {
    Slice slice;
    for (int c = 0; c < (header.alpha_depth != 0 ? kMaxComponents : kColorComponents); ++c)
      slice.strings[c] = StringOf(number, c);
    return slice;
  }

  Buffer result;
  vulkan::Commands commands;
  FrameHeader header;
  size_t budget = 0;
};

class GpuEncoder final : public FrameEncoder, QueuedEncoder {
 public:
  GpuEncoder(const Settings& settings, Cpu& cpu, vulkan::Device& device)
      : settings_(settings),
        sizes_(settings.Describe()),
        cpu_(cpu),
        device_(device),
        picture_(device, cpu, vulkan::Direction::kIntoBuffer) {}

  QueuedEncoder* on_gpu() override { return this; }
  [[nodiscard]] kiln_encoder_info Describe() const override { return sizes_; }

  size_t Encode(const PictureView& picture, const kiln_frame_options& options, uint8_t* buffer,
                StageTimer& timer) override {
    RequireArgument(in_flight_ == 0, "frames from images are still in flight; finish them first");
    Start(picture, options, timer);
    return Finish({buffer, options.budget + sizes_.max_alpha_size}, timer);
  }

  void Start(const PictureView& picture, const kiln_frame_options& options,
             StageTimer& timer) override {
    CheckRoomInFlight(in_flight_);
    const FrameHeader header = settings_.HeaderFor(picture);
    const Setup& setup = SetupFor(header);
    const size_t result_bytes = setup.plan.ResultBytes(options.budget + sizes_.max_alpha_size);
    Slot& slot = slots_.Next(device_);
    slot.result.Reserve(device_, result_bytes, Placement::kHost, vulkan::Use::kKernels);
    slot.header = header;
    slot.budget = options.budget;
    StoreLittle(slot.result.data(), kNotRun);

    steps_.Clear();
    setup.plan.AddSteps(OpenPicture(picture, header), header.ParityOf(0),
                        options.budget - settings_.HeaderBytes(header.picture_count()),
                        result_bytes, steps_);
    Submit(setup, slot, timer);
    slots_.Advance();
    ++in_flight_;
  }

  size_t Finish(MutableBytes buffer, StageTimer& timer) override {
    RequireArgument(in_flight_ > 0, "no frame is in flight");
    Slot& slot = *slots_.Back(in_flight_);
    const size_t most = slot.budget + sizes_.max_alpha_size;
    CheckCapacity(buffer.size(), most);
    if (--in_flight_ == 0) slots_.Retreat();
    const int tasks = static_cast<int>(DivCeil(slot.budget, kBytesPerTask));
    const auto awake =
        cpu_.StayAwake(device_.gpu().is_software() ? 1 : std::min(tasks, kMaxWorkers));
    slot.commands.Wait(timer);
    RequireArgument(LoadLittle<uint32_t>(slot.result.data()) != kNotRun,
                    "the frame's commands have not run");
    const size_t size = WriteHeaders(slot, buffer.first(most));
    timer.EndStage("headers");
    cpu_.ParallelFor(tasks, kMaxWorkers, [&](int task, int /*worker*/) {
      WriteSlices(slot,
                  Share(setups_[slot.header.picture_count() - 1]->plan.slice_count(), task, tasks),
                  buffer.data());
    });
    timer.EndStage("read back");
    return size;
  }

 private:
  // Adds the steps that scale it, if it has a crop.
  gpu::Source OpenPicture(const PictureView& picture, const FrameHeader& header) {
    const Conversion conversion = settings_.ConversionFor(picture, header);
    if (!picture.crop) {
      picture_.Open(picture, 0);
      return {picture_.ForKernels(), conversion, header.picture_count()};
    }
    const PictureView planes{PixelFormat::Planar(header.chroma, 16, header.alpha_depth != 0),
                             header.width, header.height, header.color};
    const gpu::InputScaler scaler(picture, header.picture_count(), conversion, planes);
    picture_.Open(picture, scaler.scratch_words());
    return {scaler.AddSteps(picture_.ForKernels(), steps_), settings_.ConversionFor(planes, header),
            header.picture_count()};
  }

  const Setup& SetupFor(const FrameHeader& header) {
    std::optional<Setup>& setup = setups_[header.picture_count() - 1];
    if (!setup) setup.emplace(device_, settings_, header);
    lists_.Reserve(device_, setup->plan.list_bytes());
    search_.Reserve(device_, setup->plan.search_bytes());
    offsets_.resize(std::max<size_t>(offsets_.size(), setup->plan.slice_count()));
    return *setup;
  }

  void Submit(const Setup& setup, Slot& slot, StageTimer& timer) {
    vulkan::Commands& commands = slot.commands;
    commands.Begin(picture_.Bindings());
    commands.Bind({picture_.buffer(), lists_.get(), setup.tables, search_.get(), slot.result});
    picture_.Upload(commands);
    timer.EndStage("copy");
    commands.Run(steps_);
    commands.Submit(timer);
  }

  // Also gives each slice its place. Returns the frame's size.
  size_t WriteHeaders(const Slot& slot, MutableBytes frame) {
    return settings_.WriteHeaders(slot.header, frame.data(), [&](int number, size_t offset) {
      size_t size = 0;
      for (const Bytes string : slot.SliceAt(number).strings) size += string.size();
      if (offset + Slice::HeaderBytes(slot.header.alpha_depth != 0) + size > frame.size())
        Fail(KILN_ERROR_DEVICE_LOST, "the GPU returned a frame that is over its budget");
      offsets_[number] = offset;
      return size;
    });
  }

  void WriteSlices(const Slot& slot, Range numbers, uint8_t* frame) const {
    const EncodePlan& plan = setups_[slot.header.picture_count() - 1]->plan;
    const auto choice = LoadLittle<Choice>(slot.result.data());
    const bool has_alpha = slot.header.alpha_depth != 0;
    for (int number = numbers.begin; number < numbers.end; ++number) {
      Slice slice = slot.SliceAt(number);
      slice.quant_index = plan.QuantIndexOf(number, choice);
      slice.WriteHeader(has_alpha, frame + offsets_[number]);
      uint8_t* next = frame + offsets_[number] + Slice::HeaderBytes(has_alpha);
      for (const Bytes string : slice.strings) next = std::copy(string.begin(), string.end(), next);
    }
  }

  Settings settings_;
  kiln_encoder_info sizes_;
  Cpu& cpu_;
  vulkan::Device& device_;
  gpu::Plan steps_;
  std::vector<size_t> offsets_;  // Of the slices of the frame that is being read back.
  std::array<std::optional<Setup>, 2> setups_;
  vulkan::GrowingBuffer lists_;
  vulkan::GrowingBuffer search_;
  vulkan::DevicePicture picture_;
  vulkan::FrameRing<Slot> slots_;  // After the buffers, so that its frames end first.
  int in_flight_ = 0;
};

}  // namespace

std::unique_ptr<FrameEncoder> MakeGpuEncoder(const Settings& settings, Cpu& cpu,
                                             vulkan::Device& device) {
  return std::make_unique<GpuEncoder>(settings, cpu, device);
}

}  // namespace kiln::prores
