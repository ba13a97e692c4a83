#pragma once

#include "player/player.hpp"

namespace retrace {

/// Sends OutputBytes for each of the task's `contents` in turn. They are empty where the driver refuses.
class ContentsReader : public Observer {
 public:
  /// Both must outlive it.
  ContentsReader(HostLink& host, Player& player) : host_(host), player_(player) {}

  void after(const Step& step) override;

 private:
  HostLink& host_;
  Player& player_;
  std::size_t sent_ = 0;
};

}  // namespace retrace
