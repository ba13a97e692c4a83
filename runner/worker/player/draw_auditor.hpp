#pragma once

#include <vector>

#include "player/player.hpp"

namespace retrace {

/// Lists the draws since the last swap, and leaves out those that the task names. An immediate-mode draw goes by the
/// number of its glBegin.
class DrawAuditor : public Observer {
 public:
  /// The task must outlive it.
  explicit DrawAuditor(const ReplayTask& task) : task_(task) {}

  void before(Step& step) override;
  const std::vector<CallNumber>& draws() const { return draws_; }

 private:
  const ReplayTask& task_;
  std::vector<CallNumber> draws_;
  bool follows_swap_ = false;
  bool is_left_out_ = false;
};

}  // namespace retrace
