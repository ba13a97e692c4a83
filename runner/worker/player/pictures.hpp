#pragma once

#include <optional>
#include <set>
#include <vector>

#include "player/player.hpp"

namespace retrace {

/// Sends the pictures at the targets, and the dump of the attachments.
class PictureTaker : public Observer {
 public:
  /// Both must outlive it.
  PictureTaker(HostLink& host, Player& player);

  void before(Step& step) override;
  void after(const Step& step) override;
  bool is_done() const { return stops_.empty() && reached_.empty(); }
  /// For a trace that ended before is_done().
  [[noreturn]] void fail_short_of_target() const;
  /// How long the pictures have taken so far.
  Seconds time_spent() const { return time_spent_; }

 private:
  /// A picture or a dump that is wanted of a call.
  struct Wanted {
    CallNumber call = 0;
    bool is_dump = false;
    const Context* context = nullptr;  ///< That was current when the call was reached.
    std::optional<window::Swap> swap;
    bool operator<(const Wanted& other) const { return std::tie(call, is_dump) < std::tie(other.call, other.is_dump); }
  };

  void reach(const Step& step);
  void send_reached();
  Image picture(const Wanted& wanted);

  HostLink& host_;
  Player& player_;
  std::set<Wanted> stops_;
  std::vector<Wanted> reached_;
  std::optional<CallNumber> highest_call_;
  Seconds time_spent_{};
};

}  // namespace retrace
