#include "probe/frame_calls.hpp"

#include <algorithm>

#include "model/frames.hpp"
#include "plan/plan.hpp"

namespace retrace {

FrameBounds find_frame(const FrameRequest& request) {
  FrameEnds found;
  std::optional<CallNumber> last_call;
  std::optional<std::size_t> swaps_before_call;
  std::size_t flushes_before_call = 0;
  std::size_t ends_so_far[3] = {};
  TraceReader reader(request.trace);
  while (const Call* call = reader.next()) {
    if (call->number == request.call) {
      swaps_before_call = ends_so_far[static_cast<int>(FrameEnd::swap)];
      flushes_before_call = ends_so_far[static_cast<int>(FrameEnd::flush)];
    }
    ++ends_so_far[static_cast<int>(found.add(*call))];
    last_call = call->number;
  }
  if (!last_call) fail_at({.file = request.trace}, "holds no whole call");
  if (request.call && !swaps_before_call) {
    throw NotFound(fmt::format("{} has no call {}: its last is {}", request.trace, *request.call, *last_call));
  }
  std::vector<CallNumber> ends = found.calls();
  if (ends.empty()) ends.push_back(*last_call);
  const bool has_swaps = ends_so_far[static_cast<int>(FrameEnd::swap)] > 0;
  const std::size_t index =
      request.call ? (has_swaps ? *swaps_before_call : flushes_before_call) : request.frame.value_or(ends.size() - 1);
  if (request.call && index == ends.size()) ends.push_back(*last_call);
  if (index >= ends.size()) {
    throw NotFound(fmt::format("{} has no frame {}: its last is {}", request.trace, index, ends.size() - 1));
  }
  return {index, ends.size(), index == 0 ? std::nullopt : std::optional(ends[index - 1]), ends[index]};
}

std::unique_ptr<FrameCalls> FrameCalls::load(Display& display, const FrameRequest& request, const FrameBounds& bounds) {
  for (bool fast_forward = request.fast_forward && bounds.after;; fast_forward = false) {
    std::unique_ptr<FrameCalls> frame(new FrameCalls(display, request));
    if (frame->read(request, bounds, fast_forward)) return frame;
  }
}

bool FrameCalls::read(const FrameRequest& request, const FrameBounds& bounds, bool fast_forward) {
  fast_forwarded_ = fast_forward;
  const Plan plan = !fast_forward ? Plan()
                                  : cached_plan({.trace = request.trace,
                                                 .targets = {bounds.last},
                                                 .width = request.replay.width,
                                                 .height = request.replay.height,
                                                 .whole_frame = true},
                                                request.plan_cache);
  bool in_frame = !bounds.after;
  while (const Call* call = reader_.next()) {
    if (in_frame) {
      store_.add(*call);
      if (call->number == bounds.last) return true;
      continue;
    }
    const Plan::Verdict verdict = plan.verdict(call->number);
    if (verdict != Plan::Verdict::leave_out) {
      request.on_call(*call);
      if (!replayer_.run_planned(*call, verdict == Plan::Verdict::rely_on)) return false;
    } else {
      replayer_.leave_out(*call);
    }
    sources_.observe(*call, replayer_);
    in_frame = call->number == bounds.after;
  }
  fail_at({.file = request.trace}, "changed while it was being served");
}

}  // namespace retrace
