// A graph of libavfilter's, with one video going in and one coming out.
#pragma once

#include <memory>
#include <string>

#include "ffmpeg/av.hpp"

struct AVFilterContext;
struct AVFilterGraph;

namespace kiln::cli {

class FilterGraph {
 public:
  // Throws a UsageError if the text, which may be empty, is no such graph.
  FilterGraph(const std::string& text, uint32_t threads);

  // Before the next: repeats and drops the frames that come out, to make this rate.
  void AddConstantRate(AVRational rate);
  // Prepares for frames like this one. `name` is their input's, for messages.
  void Start(const AVFrame& first, AVRational time_base, AVRational rate, std::string name);

  // Of the frames that come out. The rate is 0/1 if the graph does not know it.
  [[nodiscard]] AVRational time_base() const;
  [[nodiscard]] AVRational rate() const;
  // Whether any of its filters works in RGB.
  [[nodiscard]] bool has_rgb() const;

  void Send(AvOwner<AVFrame> frame);
  // Says that the last frame which was sent ends at this time.
  void Close(int64_t end);
  // Null if it needs another frame, or has ended.
  AvOwner<AVFrame> Receive();
  [[nodiscard]] bool has_ended() const { return has_ended_; }

 private:
  struct Free {
    void operator()(AVFilterGraph* graph) const;
  };
  // Where a filter is yet to be joined to another.
  struct Pad {
    AVFilterContext* filter;
    unsigned index;
  };

  void Parse(const std::string& text);
  Pad Add(const char* filter, const std::string& arguments);
  void Link(Pad from, Pad to) const;
  void CheckFiltering(int result) const;

  std::string name_ = "--filter";
  std::unique_ptr<AVFilterGraph, Free> graph_;
  // Once it has started, these two are the buffers that take and give frames.
  Pad first_{};
  Pad last_{};
  bool has_ended_ = false;
};

}  // namespace kiln::cli
