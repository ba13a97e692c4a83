#include "plan/trim_plan.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <optional>

#include "plan/baking.hpp"

namespace retrace {
namespace {

using plan::Analysis;
using plan::Bakeable;
using plan::Flow;

constexpr std::size_t kFewestBakedRenders = 8;
constexpr std::uint64_t kCostOfLongPass = 20'000'000;
constexpr std::uint64_t kMostBakedBytes = 256 << 20;
constexpr std::size_t kMostBakes = 64;

std::uint64_t bytes_of(const Bakeable& object) {
  std::uint64_t bytes = 0;
  for (const Bakeable::Piece& piece : object.pieces) bytes += piece.contents.size;
  return bytes;
}

/// Chooses the objects whose history costs much more than their upload.
class BakeChoice {
 public:
  BakeChoice(Analysis& analysis, const TrimRequest& request) : analysis_(analysis), request_(request) {}

  /// Returns the solution that goes with `trim.bakes`.
  Flow::Solution choose(std::vector<Bakeable> objects, const Flow::Solution& with_history, TrimPlan& trim) {
    std::erase_if(objects, [&](const Bakeable& object) {
      return request_.unbaked.contains(object.bake.object) || bytes_of(object) > kMostBakedBytes;
    });
    if (objects.empty()) return with_history;

    keep_live_pieces(objects, solve(objects));
    // The largest are the first to get their history back.
    std::ranges::stable_sort(objects, std::greater(), bytes_of);
    if (objects.size() > kMostBakes) objects.erase(objects.begin(), objects.end() - kMostBakes);
    Flow::Solution best = solve(objects);
    for (std::size_t index = 0; index < objects.size();) {
      std::vector<Bakeable> others = objects;
      others.erase(others.begin() + index);
      Flow::Solution without = solve(others);
      if (total_bytes(objects) <= kMostBakedBytes && is_worth_it(without, best, bytes_of(objects[index]), 8)) {
        ++index;
        continue;
      }
      objects = std::move(others);
      best = std::move(without);
    }
    if (!is_worth_it(with_history, best, total_bytes(objects), 2)) return with_history;

    keep_live_pieces(objects, best);
    std::ranges::stable_sort(objects, {}, [](const Bakeable& object) { return object.root.mark.entry; });
    for (const Bakeable& object : objects) {
      trim.bakes.push_back(object.bake);
      for (const Bakeable::Piece& piece : object.pieces) trim.bakes.back().pieces.push_back(piece.contents);
    }
    trim.renders_baked = with_history.renders.size() - best.renders.size();
    return best;
  }

 private:
  Flow::Solution solve(const std::vector<Bakeable>& objects) {
    std::vector<Flow::Root> cuts;
    cuts.reserve(objects.size());
    for (const Bakeable& object : objects) cuts.push_back(object.root);
    return analysis_.solve(cuts, request_.whole_until);
  }

  static void keep_live_pieces(std::vector<Bakeable>& objects, const Flow::Solution& solution) {
    for (Bakeable& object : objects) {
      std::erase_if(object.pieces, [&](const Bakeable::Piece& piece) {
        return !solution.hidden_by_roots.contains({object.root.mark.position, piece.cell});
      });
    }
    std::erase_if(objects, [](const Bakeable& object) { return object.pieces.empty(); });
  }

  static std::uint64_t total_bytes(const std::vector<Bakeable>& objects) {
    return std::transform_reduce(objects.begin(), objects.end(), std::uint64_t{0}, std::plus(), bytes_of);
  }

  /// Whether uploads of so many bytes save one `part`th of what is left, and more than a few short renders.
  static bool is_worth_it(const Flow::Solution& history, const Flow::Solution& baked, std::uint64_t bytes, int part) {
    constexpr std::uint64_t kCostOfByte = 2;  // It is stored and fetched as well as uploaded.
    const bool saves_much =
        history.renders.size() >= baked.renders.size() + kFewestBakedRenders ||
        (history.renders.size() > baked.renders.size() && history.cost >= baked.cost + kCostOfLongPass);
    return saves_much && history.cost > baked.cost + baked.cost / part + bytes * kCostOfByte;
  }

  Analysis& analysis_;
  const TrimRequest& request_;
};

plan::Area area_of(const plan::Upload& upload) {
  return {upload.area[0], upload.area[1], upload.area[2], upload.area[3]};
}

std::map<CallNumber, DeadBytes> find_dead_bytes(const Analysis& analysis, const Flow::Solution& solution) {
  constexpr std::size_t kMostHoles = 4096;
  std::map<plan::Cell, std::vector<const plan::Upload*>> running;
  for (const plan::Upload& upload : analysis.tracker().uploads)
    if (solution.readers.contains(upload.position)) running[upload.whole].push_back(&upload);

  std::map<CallNumber, DeadBytes> found;
  for (const auto& [whole, uploads] : running) {
    for (std::size_t index = 0; index < uploads.size(); ++index) {
      const plan::Upload& upload = *uploads[index];
      const std::optional<plan::Position> reader = solution.readers.at(upload.position);
      const plan::Area area = area_of(upload);
      DeadBytes dead{upload.argument, !reader && upload.defines_storage, static_cast<std::uint32_t>(area.width),
                     static_cast<std::uint32_t>(area.height)};
      for (const plan::Upload* later :
           std::span(uploads).subspan(index + 1, std::min(uploads.size() - index - 1, kMostHoles))) {
        if (!upload.is_packed || !reader || later->position >= *reader) break;
        if (const plan::Area hole = area & area_of(*later); !hole.is_empty()) {
          dead.holes.push_back({static_cast<std::uint32_t>(hole.x - area.x),
                                static_cast<std::uint32_t>(hole.y - area.y), static_cast<std::uint32_t>(hole.width),
                                static_cast<std::uint32_t>(hole.height)});
        }
      }
      if (dead.is_all || !dead.holes.empty()) found[analysis.number_at(upload.position)] = std::move(dead);
    }
  }
  return found;
}

TrimPlan plan_once(const TrimRequest& request, bool skips_refused) {
  std::vector<Bakeable> objects;
  std::optional<Analysis> analysis;
  const auto analyse = [&](Caution caution, bool skips) {
    const auto survey = [&](plan::Tracker& tracker, const Call& call) {
      if (request.bakes && !tracker.is_cautious())
        std::ranges::move(bakeable_objects(tracker, call), std::back_inserter(objects));
    };
    objects.clear();
    analysis.emplace(request.plan, caution, survey, skips ? request.refused : std::set<CallNumber>());
  };
  analyse(request.caution, skips_refused);
  // Most calls that the analysis cannot follow are an application's mistakes.
  if (analysis->keeps_everything() && !skips_refused && !request.refused.empty()) analyse(request.caution, true);
  if (analysis->keeps_everything() && request.caution != Caution::full) analyse(Caution::full, skips_refused);

  TrimPlan trim;
  const Flow::Solution with_history = analysis->solve({}, request.whole_until);
  const Flow::Solution solution = BakeChoice(*analysis, request).choose(std::move(objects), with_history, trim);
  trim.plan = analysis->plan_of(solution);
  // The objects that were baked are those that it has most to say about.
  if (!trim.bakes.empty()) trim.plan.explanation = analysis->plan_of(with_history).explanation;
  trim.dead_bytes = find_dead_bytes(*analysis, solution);
  return trim;
}

}  // namespace

TrimPlan plan_trim(const TrimRequest& request) {
  TrimPlan trim = plan_once(request, false);
  if (!request.doubts_refused || request.refused.empty()) return trim;
  // What runs for one plan writes only what is dead in the other, or else runs there too.
  const Plan other = plan_once(request, true).plan;
  std::vector<Plan::Verdict>& verdicts = trim.plan.verdicts;
  for (CallNumber call = 0; call < verdicts.size(); ++call)
    verdicts[call] = std::max(verdicts[call], other.verdict(call));
  trim.dead_bytes.clear();
  return trim;
}

}  // namespace retrace
