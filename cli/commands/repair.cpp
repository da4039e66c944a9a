// The repair command. The library finds what is left of the file, and that is copied.

#include "commands/frame_copier.hpp"

namespace kiln::cli {
namespace {

void NoteWhatWasLost(const Options& options, const VideoInput& input, const kiln_salvage& salvage) {
  const int64_t found = input.index() + 1 - static_cast<int64_t>(salvage.indexed_frames);
  if (found > 0 && salvage.indexed_frames > 0)
    Note("found {} after the last that the index lists, but no sound for that time",
         Count(found, "frame"));
  if (salvage.lost_frames > 0) {
    Note("the file is cut off in frame {}{}", input.index() + 1,
         salvage.lost_frames > 1
             ? fmt::format(" of the {} that it had", salvage.indexed_frames + salvage.lost_frames)
             : "");
  }
  if (found == 0 && salvage.lost_frames == 0)
    Note("{} has its index and all its frames", input.clip().name);
  if (salvage.unknown_bytes == 0) return;
  const std::string bytes = Count(static_cast<int64_t>(salvage.unknown_bytes), "byte");
  if (options.input.like.empty()) {
    Note(
        "left out {} between the frames; if that is sound, give --like and a good clip from the "
        "same recorder",
        bytes);
  } else if (input.clip().sound.empty()) {
    Note(
        "left out {} between the frames; sound can be found only if the good clip has it, and all "
        "of it is PCM",
        bytes);
  } else {
    Note(
        "left out {} that could not be told for frames or for PCM sound, first before frame {}; "
        "frames may be missing there",
        bytes, salvage.first_unknown_frame);
  }
}

void NoteWhatWasAssumed(const Options& options, const Clip& clip, const kiln_salvage& salvage) {
  const bool is_like = (salvage.assumed & KILN_ASSUMED_LIKE) != 0;
  if (is_like) {
    Note(
        "assumed that it was recorded like {}: at {:.5g} frames a second, and with the same "
        "labels{}",
        options.input.like, clip.frame_rate(), clip.sound.empty() ? "" : " and kind of sound");
  }
  if ((salvage.assumed & KILN_ASSUMED_RATE) != 0 && options.input.frame_rate.num == 0)
    Note(
        "assumed {:.5g} frames a second, since the frames state no rate; see --frame-rate and "
        "--like",
        clip.frame_rate());
  if ((salvage.assumed & KILN_ASSUMED_PROFILE) != 0)
    Note("assumed the profile from how the first frame is coded");
  if (salvage.assumed != 0 && clip.timecodes.empty()) Note("found no timecode; see --timecode");
}

}  // namespace

ExitStatus Repair(const Options& options) {
  Options job = options;
  job.input.salvages = true;
  if (!job.input.like.empty()) job.output.rule.other_inputs.push_back(job.input.like);

  FrameCopier copier(job);
  copier.Run();
  if (!options.quiet) {
    const VideoInput& input = copier.input();
    const kiln_salvage salvage = input.reader()->salvage();
    NoteWhatWasLost(options, input, salvage);
    NoteWhatWasAssumed(options, input.clip(), salvage);
    copier.NoteLosses();
    const std::vector<kiln_timecode>& timecodes = input.clip().timecodes;
    Note("recovered {}{}", copier.Summary(),
         timecodes.empty() ? "" : fmt::format(", from the timecode {}", timecodes.front().label));
  }
  return copier.is_whole() ? kDone : kFailed;
}

}  // namespace kiln::cli
