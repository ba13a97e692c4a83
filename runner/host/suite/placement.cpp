#include "suite/placement.hpp"

namespace retrace {

void Placement::take_turn() {
  if (!turn_ && !whole_.driver.remotes.empty()) turn_ = take_device({&whole_}, tried_);
}

Row Placement::row() const {
  Row placed = whole_;
  if (turn_) placed.driver.remotes = {turn_->remote};
  return placed;
}

void Placement::move_on(const std::string& cause) {
  note_lost_device(tried_.emplace_back(remote()), whole_);
  if (tried_.size() == remotes_of({&whole_}).size()) fail("{}", cause);
  losses_.push_back(cause);
  turn_.reset();
}

}  // namespace retrace
