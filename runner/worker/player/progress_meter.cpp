#include "player/progress_meter.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <set>

#include "gl/progress_page.hpp"

namespace retrace {
namespace {

/// Counting reads the trace once more, which a replay that ends sooner than this is spared.
constexpr std::chrono::milliseconds kTimeBeforeCounting{500};

/// In games on llvmpipe, a render takes as long as some hundred other calls.
std::uint64_t work_of(bool is_planned, const RenderPart& render) { return !is_planned ? 1 : render.ends ? 1000 : 4; }

}  // namespace

ProgressMeter::ProgressMeter(const Player& player)
    : counter_([this, &player](const std::stop_token& stop) { count_all_work(stop, player); }) {}

void ProgressMeter::after(const Step& step) {
  done_ += work_of(step.is_planned, step.render);
  const double share = static_cast<double>(done_) * share_per_unit_.load(std::memory_order_relaxed);
  progress_page().share_done.store(std::min(share, 1.0), std::memory_order_relaxed);
}

void ProgressMeter::count_all_work(const std::stop_token& stop, const Player& player) try {
  std::mutex unshared;
  std::unique_lock lock(unshared);
  std::condition_variable_any().wait_for(lock, stop, kTimeBeforeCounting, [] { return false; });
  if (stop.stop_requested()) return;

  TraceReader reader(player.task().trace);
  RenderTracker renders;
  std::set<CallNumber> ahead(player.outline().targets.begin(), player.outline().targets.end());
  std::uint64_t total = 1;
  while (const Call* call = ahead.empty() || stop.stop_requested() ? nullptr : reader.next()) {
    total += work_of(player.plans_to_run(call->number), renders.follow(*call));
    ahead.erase(call->number);
  }
  share_per_unit_ = 1 / static_cast<double>(total);
} catch (const std::exception&) {
  // The replay will come to the same damage, and report it.
}

}  // namespace retrace
