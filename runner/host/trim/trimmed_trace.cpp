#include "trim/trimmed_trace.hpp"

#include <algorithm>
#include <set>

#include "model/renders.hpp"
#include "trace/writer.hpp"
#include "trim/baked_uploads.hpp"

namespace retrace {
namespace {

/// Zeros take next to no room in the file.
void write_without(TraceWriter& writer, Call call, const DeadBytes& dead) {
  std::vector<Value> arguments(call.arguments.begin(), call.arguments.end());
  call.arguments = arguments;
  std::string bytes;
  if (dead.argument < arguments.size() && arguments[dead.argument].kind == Value::Kind::blob) {
    Value& data = arguments[dead.argument];
    bytes = dead.is_all ? "" : data.bytes();
    const std::size_t unit = bytes.size() / (std::size_t{dead.width} * dead.height);
    for (const DeadBytes::Hole& hole : dead.holes)
      for (std::size_t row = hole.y; row < hole.y + hole.height; ++row)
        std::fill_n(bytes.data() + (row * dead.width + hole.x) * unit, hole.width * unit, '\0');
    data.data = bytes.data();
    if (dead.is_all) data = {};
  }
  writer.write(call);
}

}  // namespace

WrittenTrace write_trimmed(const PlanRequest& request, const TrimPlan& plan, const std::vector<BakedBytes>& baked,
                           const fs::path& file) {
  TraceReader reader(request.trace);
  TraceWriter writer(file, reader);
  BakedUploads uploads(writer);
  WrittenTrace written;
  std::set<CallNumber> targets(request.targets.begin(), request.targets.end());
  std::set<std::uint32_t> threads_with_new_calls;
  std::size_t bakes_done = 0;
  RenderTracker renders;
  std::uint32_t thread_of_target = 0;
  // The rest of a target's frame may tell the size of the window.
  const std::set<CallNumber>& evidence = request.outline.windows.evidence;
  const CallNumber least_calls = evidence.empty() ? 0 : *evidence.rbegin() + 1;
  // Within a primitive or a display list, the picture is taken where that ends.
  while (!targets.empty() || renders.is_inside(thread_of_target) || written.calls_read < least_calls) {
    const Call* const call = reader.next();
    if (call == nullptr) break;
    ++written.calls_read;
    renders.follow(*call);
    const bool is_target = targets.erase(call->number) > 0;
    // Uploads are loading, and so go before the swap. The window's colour would not outlast that.
    const auto write_bakes = [&](bool all) {
      for (; bakes_done < baked.size(); ++bakes_done) {
        const Contents& first = plan.bakes[bakes_done].pieces.front();
        if (first.call != call->number || (!all && first.kind == Contents::Kind::window)) break;
        uploads.write(plan.bakes[bakes_done], baked[bakes_done]);
      }
    };
    if (!is_target) write_bakes(false);
    if (is_target) {
      written.targets[call->number] = writer.calls_written();
      thread_of_target = call->thread;
    }

    // By its answers a replay tells the application's own errors from those of the driver.
    const bool asks_for_errors = call->name() == "glGetError";
    const bool answers_for_calls = asks_for_errors && threads_with_new_calls.erase(call->thread) > 0;
    if (is_target || answers_for_calls || plan.plan.verdict(call->number) != Plan::Verdict::leave_out) {
      const auto dead = plan.dead_bytes.find(call->number);
      dead != plan.dead_bytes.end() ? write_without(writer, *call, dead->second) : void(writer.write(*call));
      if (!asks_for_errors) threads_with_new_calls.insert(call->thread);
    }
    write_bakes(true);
  }
  writer.commit();
  written.calls_written = writer.calls_written();
  return written;
}

}  // namespace retrace
