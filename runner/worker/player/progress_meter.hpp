#pragma once

#include <atomic>
#include <cstdint>
#include <thread>

#include "player/player.hpp"

namespace retrace {

/// Tells the supervisor which share of the work up to the last target is done. Bytes are no measure of that: a game
/// may load 96% of its file in the first tenth of its time. The calls that run are, and above all the renders.
class ProgressMeter : public Observer {
 public:
  /// The player must outlive it, and keep its plan.
  explicit ProgressMeter(const Player& player);

  void after(const Step& step) override;

 private:
  void count_all_work(const std::stop_token& stop, const Player& player);

  std::uint64_t done_ = 0;
  std::atomic<double> share_per_unit_ = 0;  ///< 0 until all the work is counted.
  std::jthread counter_;
};

}  // namespace retrace
