#include "trim/trim.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "cache/sizes.hpp"
#include "driver/replayer.hpp"
#include "trim/proof.hpp"

namespace retrace {
namespace {

/// Tries ever more of the recording, until a trace gives its pictures.
class Trimmer {
 public:
  Trimmer(const TrimJob& job, const PlanRequest& request)
      : job_(job), request_(request), proof_(job, request.targets) {}

  Trimmed run() {
    if (!try_baking() && !try_plans()) {
      fail_at({job_.trace},
              "two replays of the very same calls differ, so no trimmed trace can be proved: {}. The trace may read "
              "undefined memory, or the driver may not be deterministic",
              *difference_);
    }
    AtomicFile output(job_.output, true);
    const Descriptor proved = open_for_reading(file_);
    std::string buffer(std::size_t{1} << 20, '\0');
    while (const std::size_t size = read_some(proved, buffer.data(), buffer.size(), file_))
      output.write({buffer.data(), size});
    output.commit();

    trimmed_.targets = written_.targets;
    trimmed_.explanation = plan_.plan.explanation;
    for (const Driver& driver : job_.drivers) trimmed_.backends.push_back(driver.backend);
    std::tie(trimmed_.calls_before, trimmed_.calls_after) = std::tie(written_.calls_read, written_.calls_written);
    trimmed_.bytes_before = fs::file_size(job_.trace);
    trimmed_.bytes_after = fs::file_size(file_);
    return trimmed_;
  }

 private:
  void make_plan(const TrimRequest& request) {
    if (job_.on_progress) job_.on_progress("Finding what the pictures need", 0);
    plan_ = plan_trim(request);
  }

  void write(const std::vector<BakedBytes>& baked = {}) { written_ = write_trimmed(request_, plan_, baked, file_); }

  /// A file that has failed before is not replayed again.
  bool is_proved() {
    if (!tried_.insert(file_hash(file_, Hasher::Kind::xxh3)).second) return false;
    if (difference_) trimmed_.kept_more.push_back(fmt::format("Kept {}, since {}.", next_step_, *difference_));
    difference_ = proof_.difference(file_, written_);
    return !difference_;
  }

  bool try_plan(const std::string& step, const TrimRequest& request) {
    next_step_ = step;
    make_plan(request);
    write();
    return is_proved();
  }

  bool try_plans() {
    next_step_ = "the history of all objects";
    if (!plan_.bakes.empty()) make_plan({.plan = request_, .refused = proof_.refused_calls()});
    write();
    if (is_proved()) return true;
    TrimRequest request{.plan = request_, .refused = proof_.refused_calls(), .doubts_refused = true};
    if (!request.refused.empty() && try_plan("what the calls that the driver refuses would have replaced", request))
      return true;
    request.caution = Caution::some;
    if (try_plan("contents that GL calls undefined, and frames of immediate mode whole", request)) return true;
    // What a driver sets up at its first draws can show in all later ones.
    const std::vector<CallNumber>& ends = request_.outline.frame_ends;
    const std::size_t frames = request_.outline.frame_of_target.value_or(ends.empty() ? 0 : ends.size() - 1);
    request.whole_until = frames > 0 ? ends.front() + 1 : 0;
    if (try_plan("the first frame whole", request)) return true;
    request.caution = Caution::full;
    if (try_plan("every object and binding", request)) return true;
    for (std::size_t count = 1; count < frames; count *= 4) {
      request.plan.everything_from = {ends[frames - count] + 1};
      const std::string step = count == 1 ? "the target's frame whole" : fmt::format("the last {} frames whole", count);
      if (try_plan(step, request)) return true;
    }
    next_step_ = "every call up to the last target";
    plan_ = {};
    write();
    return is_proved();
  }

  /// An object that cannot be read back, or that holds other values on each driver, gets its history back.
  bool try_baking() {
    constexpr int kMostRounds = 4;
    TrimRequest request{.plan = request_, .bakes = !job_.keep_history, .refused = proof_.refused_calls()};
    for (int round = 0; round < kMostRounds; ++round) {
      make_plan(request);
      if (plan_.bakes.empty()) return false;
      const std::vector<BakedBytes> contents = proof_.contents(0, plan_.bakes);
      const auto keep_history = [&](const auto& is_unfit, const std::string& why) {
        const std::size_t before = request.unbaked.size();
        for (std::size_t index = 0; index < contents.size(); ++index) {
          if (!is_unfit(index) || !request.unbaked.insert(plan_.bakes[index].object).second) continue;
          trimmed_.kept_more.push_back(
              fmt::format("Kept the history of {}, since {}.", plan_.bakes[index].object, why));
        }
        return request.unbaked.size() > before;
      };

      // What cannot be read back may yet be unseen, as is a multisampled image that each frame draws over.
      std::vector<BakedBytes> uploads = contents;
      for (std::size_t index = 0; index < contents.size(); ++index)
        for (const Contents& piece : contents[index].empty() ? plan_.bakes[index].pieces : std::vector<Contents>())
          uploads[index].emplace_back(piece.size);
      write(uploads);
      if ((difference_ = proof_.difference(0, file_, written_))) {
        const auto is_unread = [&](std::size_t index) { return contents[index].empty(); };
        if (!keep_history(is_unread, "the driver does not read it back")) return false;
        difference_.reset();
        continue;
      }
      const std::vector<bool> is_blank = blank_unseen(std::move(uploads));
      std::size_t driver = 1;
      while (driver < job_.drivers.size() && !(difference_ = proof_.difference(driver, file_, written_))) ++driver;
      if (!difference_) {
        describe_bakes(is_blank);
        return true;
      }
      const std::vector<BakedBytes> others = proof_.contents(driver, plan_.bakes);
      const auto differs = [&](std::size_t index) { return !is_blank[index] && others[index] != contents[index]; };
      if (!keep_history(differs, fmt::format("{} and {} give it different contents", job_.drivers[0].backend,
                                             job_.drivers[driver].backend)))
        return false;
      difference_.reset();
    }
    return false;
  }

  /// The analysis cannot tell which texels a shader takes. Where the pictures stay the same with zeros in an object,
  /// it gets those: they take no room, and are the same on every driver. It leaves the file written so.
  std::vector<bool> blank_unseen(std::vector<BakedBytes> contents) {
    std::vector<bool> is_blank(contents.size());
    for (std::size_t index = 0; index < contents.size(); ++index) {
      const BakedBytes real = contents[index];
      for (std::vector<std::uint8_t>& piece : contents[index]) std::ranges::fill(piece, 0);
      if (contents[index] != real) write(contents);
      is_blank[index] = contents[index] == real || !proof_.difference(0, file_, written_);
      if (!is_blank[index]) contents[index] = real;
    }
    write(contents);
    return is_blank;
  }

  void describe_bakes(const std::vector<bool>& is_blank) {
    for (std::size_t index = 0; index < is_blank.size(); ++index) {
      const Bake& bake = plan_.bakes[index];
      if (!contains(trimmed_.baked_objects, bake.object)) trimmed_.baked_objects.push_back(bake.object);
      trimmed_.baked.push_back(fmt::format(
          is_blank[index] ? fmt::runtime("Baked {} ({}) as zeros after call {}, which gives the same pixels.")
                          : fmt::runtime("Baked {} ({}): an upload gives it what it holds after call {}."),
          bake.object, bake.shape, bake.pieces.front().call));
    }
    trimmed_.renders_baked = plan_.renders_baked;
  }

  const TrimJob& job_;
  const PlanRequest& request_;
  TrimProof proof_;
  TemporaryFolder folder_;
  fs::path file_ = folder_ / "trimmed.trace";
  TrimPlan plan_;
  WrittenTrace written_;
  std::set<std::string> tried_;
  std::optional<std::string> difference_;  ///< Of the last file that was replayed.
  std::string next_step_;
  Trimmed trimmed_;
};

}  // namespace

Trimmed trim_trace(const TrimJob& job) {
  std::error_code ignored;
  if (fs::equivalent(job.trace, job.output, ignored)) fail_at({job.output}, "the output would replace the recording");
  if (Replayers::built_in().find(job.trace, job.spec.replayer).traits().name != "retrace")
    fail_at({job.trace}, "only apitrace's GL traces can be trimmed, and only for retrace's own replayer");
  { const AtomicFile can_be_written(job.output); }

  PlanRequest request{job.trace, job.spec, outline_to_targets(job.trace, job.spec, job.targets)};
  request.targets = request.outline.targets;
  if (const auto missing = request.outline.missing_target)
    fail_at({job.trace}, "the target call {} is past the end of the trace", *missing);
  return Trimmer(job, request).run();
}

Strings summary_of(const Trimmed& trimmed) {
  Strings lines = trimmed.kept_more;
  lines.insert(lines.end(), trimmed.baked.begin(), trimmed.baked.end());
  if (!trimmed.baked.empty()) {
    lines.push_back(
        trimmed.renders_baked == 1
            ? "The render that made those contents is no longer tested; --keep-history keeps it."
            : fmt::format("The {} renders that made those contents are no longer tested; --keep-history keeps them.",
                          trimmed.renders_baked));
  }
  lines.push_back(fmt::format("Trimmed {} calls to {}, and {} to {}, with the same pixels on {}.", trimmed.calls_before,
                              trimmed.calls_after, size_text(trimmed.bytes_before), size_text(trimmed.bytes_after),
                              join(trimmed.backends, " and ")));
  return lines;
}

}  // namespace retrace
