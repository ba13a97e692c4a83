#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "gl/gl_replayer.hpp"
#include "probe/shader_sources.hpp"
#include "trace/call_store.hpp"
#include "trace/reader.hpp"

namespace retrace {

/// The Error for a question about something that is not there.
class NotFound : public Error {
 public:
  explicit NotFound(std::string cause) : Error({}, std::move(cause)) {}
};

struct FrameRequest {
  fs::path trace;
  std::optional<CallNumber> call;    ///< The frame that holds this call,
  std::optional<std::size_t> frame;  ///< or this one, or else the last.
  GlReplayer::Settings replay;
  bool fast_forward = false;
  fs::path plan_cache;
  /// Hears each call just before the driver does, and may throw to give up.
  std::function<void(const Call&)> on_call;
};

/// Which calls a frame is made of.
struct FrameBounds {
  std::size_t index = 0;
  std::size_t count = 0;            ///< Of frames in the trace.
  std::optional<CallNumber> after;  ///< The end of the frame before.
  CallNumber last = 0;
};

/// Reads the whole trace. Calls after the last frame's end form one more frame only where one of them is asked for.
FrameBounds find_frame(const FrameRequest& request);

/// The calls of one frame, and a driver that has run all before it. The arguments must outlive it.
class FrameCalls {
 public:
  static std::unique_ptr<FrameCalls> load(Display& display, const FrameRequest& request, const FrameBounds& bounds);

  const std::vector<Call>& calls() const { return store_.calls(); }
  const TraceReader& reader() const { return reader_; }
  GlReplayer& replayer() { return replayer_; }
  ShaderSources& sources() { return sources_; }
  bool fast_forwarded() const { return fast_forwarded_; }

 private:
  FrameCalls(Display& display, const FrameRequest& request)
      : reader_(request.trace), replayer_(display, request.replay) {}
  /// False if the driver refused a call that the fast-forward relied on.
  bool read(const FrameRequest& request, const FrameBounds& bounds, bool fast_forward);

  TraceReader reader_;
  CallStore store_;
  GlReplayer replayer_;
  ShaderSources sources_;
  bool fast_forwarded_ = false;
};

}  // namespace retrace
