#pragma once

#include <unordered_map>

#include "base/text.hpp"
#include "model/function.hpp"
#include "model/per_function.hpp"
#include "trace/reader.hpp"

namespace retrace {

/// What a call is to a render. A render is a draw, a clear, a blit or a dispatch. All from glBegin to glEnd is one
/// draw, and so is a list that is compiled and run at once, since nothing can be read back inside either.
struct RenderPart {
  Render kind = Render::none;  ///< Of the render that the call belongs to.
  bool starts = false;
  bool ends = false;
};

/// Must hear the calls of one trace in order.
class RenderTracker {
 public:
  RenderPart follow(const Call& call);
  /// Whether the thread is within a primitive or the definition of a display list.
  bool is_inside(std::uint32_t thread) { return inside_[thread] != Inside::nothing; }

 private:
  enum class Bracket { none, begin, end, new_list, end_list };
  enum class Inside { nothing, primitive, executed_list, compiled_list };

  PerFunction<std::pair<Bracket, Render>> meanings_;
  std::unordered_map<std::uint32_t, Inside> inside_;  ///< By thread.
};

/// Keeps `groups` at the debug markers that are open, outermost first.
void follow_markers(const Call& call, Strings& groups);

std::string parameter_name(const Call& call, std::size_t index);
/// Such as "glClear(mask = GL_COLOR_BUFFER_BIT)".
std::string summary_of(const TraceReader& reader, const Call& call);

}  // namespace retrace
