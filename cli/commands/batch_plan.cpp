#include "commands/batch_plan.hpp"

#include <clocale>
#include <cwctype>
#include <filesystem>
#include <map>
#include <set>

#include "support/file_names.hpp"
#include "support/sequence.hpp"

namespace kiln::cli {
namespace {

namespace fs = std::filesystem;

// Raw formats that cannot be decoded are listed too, so that they fail instead of going unnoticed.
constexpr const char* kVideoExtensions =
    "3g2,3gp,264,265,ari,asf,avi,braw,crm,dv,flv,gif,gxf,h264,h265,hevc,icpf,ivf,m2t,m2ts,m2v,m4v,"
    "mkv,mod,"
    "mov,mp4,mpeg,mpg,mts,mxf,nut,ogv,pwv1,qt,r3d,tod,ts,vob,webm,wmv,y4m";
constexpr const char* kRawExtensions = "raw,rgb,rgba,v210,yuv";

fs::path Resolved(const std::string& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? fs::path(path) : resolved;
}

// Two names with one key may be one file: through a link, or on a disk that ignores case, as most
// cards and editors' drives do.
std::u32string KeyOf(const std::string& path) {
  static const locale_t kUnicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const std::string name = InLowerCase(Resolved(path));
  const auto* next = reinterpret_cast<const uint8_t*>(name.data());
  std::u32string key;
  for (const uint8_t* end = next + name.size(); next < end;) {
    const uint8_t* start = next;
    int32_t letter = 0;
    if (av_utf8_decode(&letter, &next, end, 0) < 0) {
      key.append(start, next);
    } else {
      key.push_back(kUnicode != nullptr ? towlower_l(letter, kUnicode) : letter);
    }
  }
  return key;
}

// Numbered images go by their name without its number, or else by their folder's.
std::string StemOf(const std::string& input) {
  if (!NamesNumberedImages(input)) return fs::path(input).stem();
  std::string stem = fs::path(TextBeforeNumber(input)).filename();
  stem.erase(stem.find_last_not_of("._- ") + 1);
  return !stem.empty() ? stem : Resolved(input).parent_path().filename().string();
}

class Planner {
 public:
  explicit Planner(const Options& options) : options_(options) {}

  void Add(const std::string& input) {
    if (input == kPipe)
      throw UsageError("a batch cannot read a pipe; name one output file with -o");
    std::error_code ignored;
    fs::is_directory(input, ignored) ? AddFolder(input) : AddFile(input);
  }

  BatchPlan Finish() && {
    if (options_.output.format != "null") RefuseClashes();
    std::ranges::sort(plan_.jobs, [](const BatchJob& a, const BatchJob& b) {
      return a.input_bytes != b.input_bytes ? a.input_bytes > b.input_bytes : a.input < b.input;
    });
    return std::move(plan_);
  }

 private:
  void AddFile(const std::string& input) {
    const std::string stem = StemOf(input);
    if (!listed_.emplace(Resolved(input), stem).second) return;
    BatchJob& job = plan_.jobs.emplace_back(BatchJob{.input = input});
    if (options_.output.format != "null")
      job.output = fs::path(options_.output.path) / (stem + "." + options_.output.format);
    std::error_code error;
    const uint64_t bytes = fs::file_size(input, error);
    job.input_bytes = error ? 0 : bytes;
    if (IsLive(input)) job.refusal = input + ": is a pipe or a device, which a batch cannot read";
  }

  void AddFolder(const std::string& folder) {
    std::error_code error;
    const std::set<fs::path> entries(fs::directory_iterator(folder, error),
                                     fs::directory_iterator());
    if (error) {
      plan_.jobs.push_back(
          {.input = folder,
           .refusal =
               CannotError(folder, "list it", error.message(), AdviceFor(error.value())).what()});
    }
    for (const fs::path& entry : entries) {
      // Hidden files are a system's own, such as the ._ twins that macOS leaves on a card.
      const bool is_hidden = entry.filename().native().starts_with('.');
      if (is_hidden || fs::equivalent(entry, options_.output.path, error)) continue;
      const bool is_wanted = options_.input.raw
                                 ? av_match_name(ExtensionOf(entry).c_str(), kRawExtensions) != 0
                                 : HasVideoExtension(entry);
      if (fs::is_directory(entry, error)) {
        plan_.passed_over.push_back(entry / "");
      } else if (is_wanted) {
        AddFile(entry);
      } else {
        plan_.passed_over.push_back(entry);
      }
    }
  }

  // Of two inputs that would share an output, neither gets it, since a later run could not tell
  // whose it is.
  void RefuseClashes() {
    std::map<std::u32string, const BatchJob*> by_input;
    std::map<std::u32string, std::vector<BatchJob*>> by_output;
    for (BatchJob& job : plan_.jobs) {
      by_input.emplace(KeyOf(job.input), &job);
      if (job.refusal.empty()) by_output[KeyOf(job.output)].push_back(&job);
    }
    for (const auto& [key, jobs] : by_output) {
      const auto replaced = by_input.find(key);
      for (BatchJob* job : jobs) {
        if (replaced != by_input.end()) {
          job->refusal =
              fmt::format("{}: its output would replace the input {}; write to another folder",
                          job->input, replaced->second->input);
        } else if (jobs.size() > 1) {
          job->refusal = fmt::format(
              "{}: would share the output {} with {}; rename one, or give each its own folder",
              job->input, job->output, jobs[job == jobs[0] ? 1 : 0]->input);
        }
      }
    }
  }

  const Options& options_;
  BatchPlan plan_;
  std::set<std::pair<fs::path, std::string>> listed_;  // A file that is named twice is done once.
};

}  // namespace

bool HasVideoExtension(const std::string& path) {
  const std::string extension = ExtensionOf(path);
  return !extension.empty() && av_match_name(extension.c_str(), kVideoExtensions) != 0;
}

BatchPlan PlanBatch(const Options& options) {
  Planner planner(options);
  for (const std::string& input : options.inputs) planner.Add(input);
  return std::move(planner).Finish();
}

}  // namespace kiln::cli
