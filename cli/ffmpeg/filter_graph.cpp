#include "ffmpeg/filter_graph.hpp"

extern "C" {
#include <libavfilter/avfilter.h>
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
}

#include "support/messages.hpp"

namespace kiln::cli {
namespace {

// The pads that a graph's text leaves open on one side.
struct OpenPads {
  OpenPads() = default;
  ~OpenPads() { avfilter_inout_free(&first); }
  OpenPads(const OpenPads&) = delete;
  OpenPads& operator=(const OpenPads&) = delete;

  // `side` is the filters' inputs or their outputs.
  [[nodiscard]] bool IsOneVideo(AVFilterPad* AVFilterContext::* side) const {
    return first != nullptr && first->next == nullptr &&
           avfilter_pad_get_type(first->filter_ctx->*side, first->pad_idx) == AVMEDIA_TYPE_VIDEO;
  }

  AVFilterInOut* first = nullptr;
};

std::string TextOf(AVRational ratio) { return fmt::format("{}/{}", ratio.num, ratio.den); }

}  // namespace

void FilterGraph::Free::operator()(AVFilterGraph* graph) const { avfilter_graph_free(&graph); }

FilterGraph::FilterGraph(const std::string& text, uint32_t threads)
    : graph_(avfilter_graph_alloc()) {
  if (!graph_) throw std::bad_alloc();
  graph_->nb_threads = static_cast<int>(threads);
  try {
    Parse(text.empty() ? "null" : text);
  } catch (const FileError& error) {
    throw UsageError(error.what());
  }
}

void FilterGraph::Parse(const std::string& text) {
  const std::string option = fmt::format("--filter \"{}\"", Printable(text));
  OpenPads inputs;
  OpenPads outputs;
  CheckAvByFirstMessage(
      [&] {
        return avfilter_graph_parse2(graph_.get(), text.c_str(), &inputs.first, &outputs.first);
      },
      option, "use it");
  if (!inputs.IsOneVideo(&AVFilterContext::input_pads) ||
      !outputs.IsOneVideo(&AVFilterContext::output_pads))
    throw FileError(option, "must take one video and give one");
  first_ = {inputs.first->filter_ctx, static_cast<unsigned>(inputs.first->pad_idx)};
  last_ = {outputs.first->filter_ctx, static_cast<unsigned>(outputs.first->pad_idx)};
}

void FilterGraph::CheckFiltering(int result) const {
  CheckAv(result, name_, "apply --filter to it");
}

FilterGraph::Pad FilterGraph::Add(const char* filter, const std::string& arguments) {
  AVFilterContext* added = nullptr;
  CheckFiltering(avfilter_graph_create_filter(&added, avfilter_get_by_name(filter), filter,
                                              arguments.empty() ? nullptr : arguments.c_str(),
                                              nullptr, graph_.get()));
  return {added, 0};
}

void FilterGraph::Link(Pad from, Pad to) const {
  CheckFiltering(avfilter_link(from.filter, from.index, to.filter, to.index));
}

void FilterGraph::AddConstantRate(AVRational rate) {
  const Pad added = Add("fps", TextOf(rate));
  Link(std::exchange(last_, added), added);
}

void FilterGraph::Start(const AVFrame& first, AVRational time_base, AVRational rate,
                        std::string name) {
  name_ = std::move(name);
  std::string arguments =
      fmt::format("video_size={}x{}:pix_fmt={}:time_base={}:pixel_aspect={}:frame_rate={}",
                  first.width, first.height, first.format, TextOf(time_base),
                  TextOf(first.sample_aspect_ratio), TextOf(rate));
#if LIBAVFILTER_VERSION_MAJOR >= 10
  // From this version on, filters agree on these before they see a frame.
  arguments += fmt::format(":colorspace={}:range={}", static_cast<int>(first.colorspace),
                           static_cast<int>(first.color_range));
#endif
  const Pad source = Add("buffer", arguments);
  const Pad sink = Add("buffersink", "");
  Link(source, std::exchange(first_, source));
  Link(std::exchange(last_, sink), sink);
  CheckAvByFirstMessage([&] { return avfilter_graph_config(graph_.get(), nullptr); }, name_,
                        "apply --filter to it");
  if (av_buffersink_get_hw_frames_ctx(sink.filter) != nullptr)
    throw FileError(name_, "--filter leaves its pictures on a GPU; end it with hwdownload");
}

AVRational FilterGraph::time_base() const { return av_buffersink_get_time_base(last_.filter); }

AVRational FilterGraph::rate() const {
  const AVRational rate = av_buffersink_get_frame_rate(last_.filter);
  return rate.num > 0 && rate.den > 0 ? rate : AVRational{0, 1};
}

bool FilterGraph::has_rgb() const {
  const auto is_rgb = [](const AVFilterLink* link) {
    return link->type == AVMEDIA_TYPE_VIDEO &&
           (av_pix_fmt_desc_get(static_cast<AVPixelFormat>(link->format))->flags &
            AV_PIX_FMT_FLAG_RGB) != 0;
  };
  return std::ranges::any_of(
      std::span(graph_->filters, graph_->nb_filters), [&](const AVFilterContext* filter) {
        return std::ranges::any_of(std::span(filter->outputs, filter->nb_outputs), is_rgb);
      });
}

void FilterGraph::Send(AvOwner<AVFrame> frame) {
  // A graph that has all the frames that it wants says so when it is next asked for one.
  const int result = av_buffersrc_add_frame(first_.filter, frame.get());
  if (result != AVERROR_EOF) CheckFiltering(result);
}

void FilterGraph::Close(int64_t end) { CheckFiltering(av_buffersrc_close(first_.filter, end, 0)); }

AvOwner<AVFrame> FilterGraph::Receive() {
  auto frame = Own(av_frame_alloc());
  const int result = av_buffersink_get_frame(last_.filter, frame.get());
  has_ended_ = result == AVERROR_EOF;
  if (has_ended_ || result == AVERROR(EAGAIN)) return nullptr;
  CheckFiltering(result);
  return frame;
}

}  // namespace kiln::cli
