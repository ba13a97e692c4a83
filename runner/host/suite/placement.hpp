#pragma once

#include <optional>
#include <string>

#include "suite/rack.hpp"

namespace retrace {

/// Where a row runs: here, or on one of its remotes after the other until one stays.
class Placement {
 public:
  /// `turn` is a device that has been taken for the row already.
  Placement(Row row, std::optional<DeviceTurn> turn) : whole_(std::move(row)), turn_(std::move(turn)) {}

  /// Waits for a device, if the row needs one and has none.
  void take_turn();
  /// The row with that device as its only remote.
  Row row() const;
  /// Gives the device up. Throws an Error with the cause if the row has no other.
  void move_on(const std::string& cause);

  /// Empty for this machine, and before a device was taken.
  std::string remote() const { return turn_ ? turn_->remote : ""; }
  /// Why each earlier device was given up.
  const Strings& losses() const { return losses_; }

 private:
  Row whole_;
  std::optional<DeviceTurn> turn_;
  Strings tried_;
  Strings losses_;
};

}  // namespace retrace
