#include "player/pictures.hpp"

#include "gl/readback.hpp"
#include "player/attachment_dump.hpp"

namespace retrace {

PictureTaker::PictureTaker(HostLink& host, Player& player) : host_(host), player_(player) {
  for (const CallNumber call : player.outline().targets) stops_.insert({call});
  if (player.task().dump_after) stops_.insert({*player.task().dump_after, true});
}

void PictureTaker::before(Step& step) {
  highest_call_ = std::max(step.call.number, highest_call_.value_or(0));
  if (step.is_swap) reach(step);
}

void PictureTaker::after(const Step& step) {
  if (!step.is_swap) reach(step);
  if (!reached_.empty()) send_reached();
}

void PictureTaker::reach(const Step& step) {
  const CallNumber call = step.call.number;
  if (stops_.empty() || call < stops_.begin()->call) return;
  for (const bool is_dump : {false, true}) {
    if (stops_.erase({call, is_dump}) == 0) continue;
    player_.replayer().windows().enter_thread(step.call.thread);
    reached_.push_back({call, is_dump, player_.context()});
    if (step.is_swap) reached_.back().swap = player_.replayer().swap_of(step.call);
  }
  send_reached();
}

/// Between glBegin and glEnd, or in a display list, nothing can be read. The picture then waits for the end of that.
void PictureTaker::send_reached() {
  if (player_.context() != nullptr && !player_.can_read()) return;
  const auto start = std::chrono::steady_clock::now();
  std::erase_if(reached_, [&](const Wanted& wanted) {
    if (wanted.context != player_.context()) return false;
    player_.check_plan();
    wanted.is_dump ? send_attachments(host_, player_.replayer()) : host_.send(Picture{wanted.call, picture(wanted)});
    return true;
  });
  time_spent_ += std::chrono::steady_clock::now() - start;
}

Image PictureTaker::picture(const Wanted& wanted) {
  Windows& windows = player_.replayer().windows();
  if (wanted.swap && player_.context() == nullptr && player_.follows_plan())
    fail("the swap is on a thread without a context, which the plan does not follow");
  const Current source = wanted.swap ? windows.prepare_to_show(*wanted.swap) : windows.current();
  // A framebuffer object that is bound for one window says nothing about another.
  const bool is_other = wanted.swap && player_.context() != nullptr &&
                        (!wanted.swap->parts.empty() || source.draw != back_of(windows.current().draw));
  if (source.context && source.context->is_busy())
    fail("there is no picture: another thread is in the middle of drawing it");
  Image image;
  windows.borrow(source, [&] { image = take_picture(windows, player_.task().spec, is_other); });
  return image;
}

void PictureTaker::fail_short_of_target() const {
  const TraceReader& reader = player_.reader();
  const Place place{.file = reader.path()};
  if (stops_.empty()) {
    fail_at(place, "call {} is inside a glBegin or a display list that the trace never ends", reached_[0].call);
  }
  const CallNumber target = stops_.begin()->call;
  const std::string last =
      highest_call_ ? fmt::format("its last call is {}", *highest_call_) : "it holds no whole call";
  if (highest_call_ > target) fail_at(place, "the target call {} is not in the trace, although {}", target, last);
  if (reader.was_truncated()) fail_at(place, "the trace is cut short before the target call {}: {}", target, last);
  fail_at(place, "the target call {} is past the end of the trace{}: {}", target,
          reader.was_cut() ? ", which is cut in mid-call" : "", last);
}

}  // namespace retrace
