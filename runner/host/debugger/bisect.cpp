#include "debugger/bisect.hpp"

#include <algorithm>
#include <map>

#include "debugger/bisect_side.hpp"
#include "driver/replay.hpp"

namespace retrace {
namespace {

using OutputHashes = std::pair<std::uint64_t, std::uint64_t>;

/// Both sides at the same place.
struct JointStop {
  BisectStop good;
  BisectStop bad;

  /// The outputs that both have. Only colour that the bad side lacks is missed: the rest may be past its limits.
  std::vector<std::pair<RenderOutput, RenderOutput>> outputs() const {
    std::vector<std::pair<RenderOutput, RenderOutput>> pairs;
    for (const RenderOutput& output : good.outputs) {
      const auto other = std::ranges::find(bad.outputs, output.name, &RenderOutput::name);
      pairs.emplace_back(output, other != bad.outputs.end()
                                     ? *other
                                     : RenderOutput{.name = output.name, .trouble = "it does not exist"});
    }
    return pairs;
  }
};

/// A pass that differs at its end.
struct Suspect {
  Pass pass;
  std::vector<OutputDifference> differences;

  /// Whether a difference within the pass lies where one is left at its end. Other ones were painted over.
  bool is_explained_by(const OutputDifference& found) const {
    const auto overlap = [](const Rect& one, const Rect& other) {
      return one.x < other.x + other.width && other.x < one.x + one.width && one.y < other.y + other.height &&
             other.y < one.y + one.height;
    };
    return std::ranges::any_of(differences, [&](const OutputDifference& left) {
      // What a shader stores may show anywhere in the picture.
      if (found.good.empty() || found.good.width != left.good.width || found.good.height != left.good.height)
        return true;
      return std::ranges::find_first_of(found.patches, left.patches, overlap) != found.patches.end();
    });
  }

  /// For another run of the pass, which need watch only the part where it ends with a difference.
  BisectStops stops(CallNumber from, bool skip_to_pass) const {
    const Image& size = differences.front().good;
    Rect part = differences.front().patches.front();
    for (const OutputDifference& left : differences) {
      if (size.empty() || left.good.width != size.width || left.good.height != size.height)
        return {.within = pass, .from = from, .skip_to_pass = skip_to_pass};
      for (const Rect& patch : left.patches) {
        const int right = std::max(part.x + part.width, patch.x + patch.width);
        const int bottom = std::max(part.y + part.height, patch.y + patch.height);
        part = {std::min(part.x, patch.x), std::min(part.y, patch.y)};
        part = {part.x, part.y, right - part.x, bottom - part.y};
      }
    }
    return {.within = pass,
            .from = from,
            .skip_to_pass = skip_to_pass,
            .width = size.width,
            .height = size.height,
            .part = part};
  }

  bool ends_as(const JointStop& stop) const {
    const auto outputs = stop.outputs();
    return std::ranges::all_of(differences, [&](const OutputDifference& left) {
      const auto& good = left.values.good;
      const auto& bad = left.values.bad;
      return std::ranges::any_of(outputs, [&](const auto& pair) {
        return pair.first.name == good.facts.name && pair.first.hash == good.facts.hash &&
               pair.second.hash == bad.facts.hash;
      });
    });
  }
};

struct Culprit {
  RenderFacts render;
  OutputDifference difference;
};

class Bisector {
 public:
  /// Both arguments must outlive it.
  Bisector(const BisectJob& job, Bisection& result)
      : job_(job), result_(result), good_("good", job.good, job.timeout), bad_("bad", job.bad, job.timeout) {}

  void run(const ReplayTask& task) try {
    result_.fast_forwarded = task.fast_forward;
    std::optional<Suspect> suspect = find_pass(task);
    if (!suspect) {
      good_.prove_mode();
      bad_.prove_mode();
      if (result_.renders == 0) fail("there is no render to compare from call {} up to the target", job_.from);
      return;
    }
    result_.pass = suspect->pass;
    std::optional<Culprit> culprit;
    for (const auto search : {&Bisector::look_after_each, &Bisector::look_by_halves}) {
      if (!task.fast_forward) culprit = with_shortcut(search, task, *suspect);
      if (!culprit) culprit = (this->*search)(task, *suspect, false);
      if (!culprit) continue;
      result_.outcome = Bisection::Outcome::differs;
      result_.hides_from_reads = search == &Bisector::look_by_halves;
      result_.render = std::move(culprit->render);
      result_.difference = std::move(culprit->difference);
      return;
    }
    result_.outcome = Bisection::Outcome::unsteady;
    result_.difference = std::move(suspect->differences.front());
  } catch (const TryAgain& again) {
    result_.all_renders |= again.in_full_because.has_value();  // The plan does not hold on this driver.
    throw;
  }

 private:
  using Search = std::optional<Culprit> (Bisector::*)(const ReplayTask&, const Suspect&, bool skip_to_pass);

  std::optional<JointStop> start(const ReplayTask& task, BisectStops stops) {
    stops.all_renders = result_.all_renders;
    tolerated_.clear();
    good_.start(task, stops);
    bad_.start(task, stops);
    return await_stop();
  }

  std::optional<JointStop> go(bool to_pass_end = false) {
    good_.go(to_pass_end);
    bad_.go(to_pass_end);
    return await_stop();
  }

  std::optional<JointStop> await_stop() {
    std::optional<BisectStop> good = good_.await_stop();
    result_.good = good_.facts();
    std::optional<BisectStop> bad = bad_.await_stop();
    result_.bad = bad_.facts();
    if (!good && !bad) return std::nullopt;
    if (!good || !bad || good->pass.last != bad->pass.last) {
      fail("the two replays fell out of step at call {}", (good ? good : bad)->pass.last);
    }
    return JointStop{std::move(*good), std::move(*bad)};
  }

  OutputPair values_of(const RenderOutput& good, const RenderOutput& bad, bool before) {
    return {good_.values(good, before), bad_.values(bad, before)};
  }

  /// A second run starts watching late, when earlier renders may have left noise, so it finds no new undefined parts.
  void note_undefined(const JointStop& stop, bool is_second_run) {
    for (const auto& [good, bad] : stop.outputs()) {
      if (!good.hash_before || !bad.hash_before || good.hash_before == bad.hash_before) continue;
      if (!is_second_run) undefined_.insert_or_assign(good.name, UndefinedParts(values_of(good, bad, true)));
      if (is_second_run && undefined_.contains(good.name))
        undefined_.at(good.name).start_again(values_of(good, bad, true));
    }
  }

  void forget_defined(const JointStop& stop) {
    for (const auto& [good, bad] : stop.outputs()) {
      const auto parts = undefined_.find(good.name);
      if (parts == undefined_.end()) continue;
      if (good.hash == bad.hash || !parts->second.forget_changed(values_of(good, bad, false))) undefined_.erase(parts);
    }
  }

  std::vector<OutputDifference> differences_at(const JointStop& stop, bool is_second_run) {
    note_undefined(stop, is_second_run);
    std::vector<OutputDifference> differences;
    for (const auto& [good, bad] : stop.outputs()) {
      if (!is_comparable(good, bad)) {
        result_.unread.try_emplace(
            good.trouble.empty() ? "on the bad side, " + bad.trouble : "on the good side, " + good.trouble, good.name);
        continue;
      }
      const OutputHashes hashes = {good.hash, bad.hash};
      if (good.hash == bad.hash || tolerated_[good.name] == hashes) continue;
      const auto parts = undefined_.find(good.name);
      auto difference = find_difference(values_of(good, bad, false),
                                        parts == undefined_.end() ? nullptr : &parts->second, job_.strictness);
      if (difference) {
        differences.push_back(std::move(*difference));
      } else {
        tolerated_[good.name] = hashes;
        result_.saw_noise = true;
      }
    }
    return differences;
  }

  std::optional<Suspect> find_pass(const ReplayTask& task) {
    undefined_.clear();
    for (auto stop = start(task, {.from = job_.from}); stop; stop = go()) {
      result_.renders = stop->good.renders;
      if (auto differences = differences_at(*stop, false); !differences.empty())
        return Suspect{stop->good.pass, std::move(differences)};
      forget_defined(*stop);
      if (job_.on_progress) job_.on_progress(stop->good.pass.last);
    }
    return std::nullopt;
  }

  /// A fault may depend on calls that cannot reach the pass, so a search that skips them counts only if the pass ends
  /// just as it did before.
  std::optional<Culprit> with_shortcut(Search search, const ReplayTask& task, const Suspect& suspect) {
    try {
      return (this->*search)(task, suspect, true);
    } catch (const TryAgain& again) {
      if (!again.in_full_because) throw;
      return std::nullopt;
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  bool ends_as_before(const Suspect& suspect) {
    const auto end = go(true);
    return end && suspect.ends_as(*end);
  }

  std::optional<Culprit> culprit_at(const JointStop& stop, const Suspect& suspect) {
    if (stop.good.ends_pass) return std::nullopt;
    for (OutputDifference& difference : differences_at(stop, true)) {
      if (suspect.is_explained_by(difference)) return Culprit{describe(), std::move(difference)};
    }
    return std::nullopt;
  }

  std::optional<Culprit> look_after_each(const ReplayTask& task, const Suspect& suspect, bool skip_to_pass) {
    pass_renders_.clear();
    for (auto stop = start(task, suspect.stops(0, skip_to_pass)); stop && !stop->good.ends_pass; stop = go()) {
      pass_renders_.push_back(stop->good.pass.last);
      if (auto culprit = culprit_at(*stop, suspect))
        return !skip_to_pass || ends_as_before(suspect) ? std::move(culprit) : std::nullopt;
    }
    return std::nullopt;
  }

  /// Reading makes a driver flush and set its state anew, which cures some faults. Here each replay is read once.
  std::optional<Culprit> look_by_halves(const ReplayTask& task, const Suspect& suspect, bool skip_to_pass) {
    const auto look_after = [&](CallNumber call) {
      const auto stop = start(task, suspect.stops(call, skip_to_pass));
      return stop ? culprit_at(*stop, suspect) : std::nullopt;
    };
    std::optional<Culprit> first = look_after(suspect.pass.last);
    if (!first || (skip_to_pass && !ends_as_before(suspect))) return std::nullopt;
    for (std::size_t low = 0, high = pass_renders_.size(); low + 1 < high;) {
      const std::size_t middle = (low + high) / 2;
      std::optional<Culprit> culprit = look_after(pass_renders_[middle - 1]);
      (culprit ? high : low) = middle;
      if (culprit) first = std::move(culprit);
    }
    return first;
  }

  RenderFacts describe() {
    const std::vector<DriverMessage> usual = good_.describe().messages;
    RenderFacts render = bad_.describe();
    render.messages = unusual_messages(std::move(render.messages), usual);
    return render;
  }

  const BisectJob& job_;
  Bisection& result_;
  BisectSide good_;
  BisectSide bad_;
  std::vector<CallNumber> pass_renders_;  ///< Of the pass that differs.
  std::map<std::string, UndefinedParts> undefined_;
  std::map<std::string, OutputHashes> tolerated_;  ///< What each output last held that was only noise.
};

}  // namespace

Bisection bisect(const BisectJob& job) {
  if (job.good.helper && job.bad.helper && job.good.helper->socket == job.bad.helper->socket &&
      job.good.remote() == job.bad.remote()) {
    fail("both sides need a helper on {}, and only one can have it", job.good.helper->socket);
  }
  Bisection result{.all_renders = job.all_renders};
  Bisector bisector(job, result);
  try {
    ReplayTask task = job.task;
    retrying(task, [&] { bisector.run(task); });
  } catch (const DriverLost& lost) {
    result.outcome =
        lost.outcome() == Replay::Outcome::timeout ? Bisection::Outcome::timeout : Bisection::Outcome::crash;
    result.message = lost.what();
  } catch (const Error& error) {
    result.outcome = Bisection::Outcome::error;
    result.message = error.what();
  }
  return result;
}

}  // namespace retrace
