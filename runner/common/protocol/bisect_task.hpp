#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/gate.hpp"
#include "protocol/tasks.hpp"

// A bisection replays a trace and stops at places that follow from the calls alone, so that two workers keep in step.
// At each it sends a BisectStop, and answers AskValues with OutputBytes and AskRender with RenderFacts, until Go.

namespace retrace {

/// Renders that follow one another into the same outputs, while nothing else reads or discards those.
struct Pass {
  CallNumber first = 0;  ///< The first call of its first render.
  CallNumber last = 0;   ///< The last call of its last.
  RETRACE_FIELDS(first, last)
};

struct BisectStops {
  std::optional<Pass> within;  ///< Stops after each render of this pass, and at its end; or else at each pass's end.
  CallNumber from = 0;         ///< Earlier renders get no stop.
  bool all_renders = false;    ///< Otherwise only those that can reach the picture of a target are watched.
  bool skip_to_pass = false;   ///< Fast-forwards to `within`, with all state as in a full replay.
  /// After a render, the hash of an attachment of this size is only that of `part`, which is quicker to read.
  int width = 0;
  int height = 0;
  Rect part;
  RETRACE_FIELDS(within, from, all_renders, skip_to_pass, width, height, part)
};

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
  std::string trouble;         ///< Why it cannot be read, if so.
  bool is_unreadable = false;  ///< The trouble is the driver's way of reading, and says nothing of what was drawn.
  RETRACE_FIELDS(name, kind, is_window, type, width, height, channels, hash, hash_before, trouble, is_unreadable)
};

struct BisectStop {
  Pass pass;  ///< So far.
  bool ends_pass = false;
  std::uint64_t renders = 0;  ///< How many have been watched.
  std::vector<RenderOutput> outputs;
  RETRACE_FIELDS(pass, ends_pass, renders, outputs)
};

struct ShaderText {
  std::string stage;
  std::uint64_t program = 0;
  std::string source;
  RETRACE_FIELDS(stage, program, source)
};

/// The render that ran last.
struct RenderFacts {
  CallNumber call = 0;
  std::string function;
  std::string summary;
  Strings groups;
  std::size_t frame = 0;
  std::size_t index = 0;
  std::vector<ShaderText> shaders;
  std::vector<DriverMessage> messages;  ///< Of the whole replay so far.
  RETRACE_FIELDS(call, function, summary, groups, frame, index, shaders, messages)
};

struct Go {
  bool to_pass_end = false;
  RETRACE_FIELDS(to_pass_end)
};

struct AskValues {
  std::string output;
  bool before = false;
  RETRACE_FIELDS(output, before)
};

struct OutputBytes {
  std::vector<std::uint8_t> bytes;
};

struct AskRender {};

}  // namespace retrace
