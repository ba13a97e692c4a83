#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/gate.hpp"
#include "protocol/tasks.hpp"

// The "bisect" task replays a trace and stops at places that follow from the calls alone, so that two workers keep in
// step. Its first packet also holds "replay", a ReplayTask of which the trace, the target, the window,
// coherent_as_flush and the fast-forward count, and "stops", a BisectStops. The worker sends {"type": "driver"} as for
// a replay, and at each stop {"type": "stop", "stop": BisectStop}. It then obeys:
//
//   {"type": "values", "output", "before"}   answers {"type": "values"} with that output's bytes as the image
//   {"type": "describe", "locate"}           answers {"type": "render", "render": RenderFacts}
//   {"type": "go", "to_pass_end"}            goes on to the next stop
//
// It ends with {"type": "done"} or {"type": "failed", "message"}, where "replay_in_full" blames the fast-forward.

namespace retrace {

/// Renders that follow one another into the same outputs, while nothing else reads or discards those.
struct Pass {
  CallNumber first = 0;  ///< The first call of its first render.
  CallNumber last = 0;   ///< The last call of its last.
};
RETRACE_JSON_DECLARE(Pass);

struct BisectStops {
  std::optional<Pass> within;  ///< Stops after each render of this pass, and at its end; or else at each pass's end.
  CallNumber from = 0;         ///< Earlier renders get no stop.
  bool skip_to_pass = false;   ///< Fast-forwards to `within`, with all state as in a full replay.
  /// After a render, the hash of an attachment of this size is only that of `part`, which is quicker to read.
  int width = 0;
  int height = 0;
  Rect part;
};
RETRACE_JSON_DECLARE(BisectStops);

/// An image or a buffer that renders write to.
struct RenderOutput {
  enum class Kind { color, depth, stencil, buffer };
  enum class Type { bytes, floats, integers };

  std::string name;  ///< Such as "color0 of framebuffer 2 (texture 5)", by the names of the trace.
  Kind kind = Kind::color;
  bool is_window = false;
  Type type = Type::bytes;
  int width = 0;  ///< Of a buffer, in words of 4 bytes.
  int height = 0;
  int channels = 1;
  std::uint64_t hash = 0;
  /// Of what it held before the first render that was seen to write to it. Only that render's next stop has it.
  std::optional<std::uint64_t> hash_before;
  std::string trouble;  ///< Why it cannot be read, if so.
};
RETRACE_JSON_DECLARE(RenderOutput);

struct BisectStop {
  Pass pass;  ///< So far.
  bool ends_pass = false;
  std::uint64_t renders = 0;  ///< How many have been watched.
  std::vector<RenderOutput> outputs;
};
RETRACE_JSON_DECLARE(BisectStop);

struct ShaderText {
  std::string stage;
  std::uint64_t program = 0;
  std::string source;
};
RETRACE_JSON_DECLARE(ShaderText);

/// The render that ran last.
struct RenderFacts {
  CallNumber call = 0;
  std::string function;
  std::string summary;
  Strings groups;
  std::size_t frame = 0;  ///< These two only with "locate", which reads the trace once more.
  std::size_t index = 0;
  std::vector<ShaderText> shaders;
  std::vector<DriverMessage> messages;  ///< Of the whole replay so far.
};
RETRACE_JSON_DECLARE(RenderFacts);

}  // namespace retrace
