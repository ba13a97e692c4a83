#pragma once

#include <vector>

#include "player/player.hpp"

namespace retrace {

/// Notes the calls at which the driver raises an error.
class RefusalLister : public Observer {
 public:
  /// The player must outlive it.
  explicit RefusalLister(Player& player) : messages_(player.replayer().messages()) {}

  void before(Step&) override { errors_before_ = messages_.error_count(); }
  void after(const Step& step) override {
    constexpr std::size_t kMostCalls = 1'000'000;
    if (messages_.error_count() != errors_before_ && calls_.size() < kMostCalls) calls_.push_back(step.call.number);
  }

  const std::vector<CallNumber>& calls() const { return calls_; }

 private:
  const Messages& messages_;
  std::uint64_t errors_before_ = 0;
  std::vector<CallNumber> calls_;
};

}  // namespace retrace
