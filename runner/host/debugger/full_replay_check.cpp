#include "debugger/full_replay_check.hpp"

#include <algorithm>

namespace retrace {

FullReplayCheck::FullReplayCheck(std::unique_ptr<FrameWorker> full, FrameOpened fast)
    : full_(std::move(full)),
      fast_(std::move(fast)),
      opening_(std::async(std::launch::async, [this] { full_->open(); })) {}

FullReplayCheck::~FullReplayCheck() {
  // The thread may be between two processes, and miss a single Stop.
  while (opening_.valid() && opening_.wait_for(std::chrono::milliseconds(5)) != std::future_status::ready) {
    full_->worker().send(Stop());
  }
}

std::optional<FullReplayCheck::Outcome> FullReplayCheck::take_outcome() {
  if (opening_.wait_for(Seconds::zero()) != std::future_status::ready) return std::nullopt;
  try {
    opening_.get();
  } catch (const Error& error) {
    return Outcome{"failed", fmt::format("the full replay did not reach the end of the frame: {}", error.what())};
  }
  const std::vector<std::uint64_t>& hashes = full_->opened().picture_hashes;
  if (hashes == fast_.picture_hashes) return Outcome{"equal"};
  const auto render = std::ranges::mismatch(hashes, fast_.picture_hashes).in1 - hashes.begin();
  return Outcome{"differs",
                 fmt::format("the fast-forward gave another picture of render {} than the full replay", render),
                 std::move(full_)};
}

}  // namespace retrace
