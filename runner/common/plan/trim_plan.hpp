#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "plan/plan.hpp"
#include "protocol/contents.hpp"

namespace retrace {

/// What the calls that put contents back must leave as they found it. Names are the trace's.
struct BoundState {
  std::uint32_t thread = 0;
  std::map<std::uint32_t, std::uint64_t> bindings;   ///< By target; for textures, of the active unit.
  std::map<std::int64_t, std::int64_t> pixel_store;  ///< The parameters that were set.
  std::vector<std::uint32_t> switches;               ///< Those that are on, and would hinder a blit.
};

/// An object whose contents at the start of a frame are uploaded, in place of the renders that made them.
struct Bake {
  std::string object;  ///< Such as "texture 3".
  std::string shape;
  std::vector<Contents> pieces;  ///< All are of the same call.
  BoundState bound;
};

/// Bytes of an upload that are overwritten before anything reads them.
struct DeadBytes {
  /// Columns and rows of the upload, which has `width` by `height` of them.
  struct Hole {
    std::uint32_t x, y, width, height;
  };

  std::size_t argument = 0;
  bool is_all = false;  ///< The call runs only to make the storage.
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  std::vector<Hole> holes;
};

struct TrimRequest {
  PlanRequest plan;
  Caution caution = Caution::none;
  bool bakes = false;
  std::set<std::string> unbaked;  ///< Objects that keep their history all the same.
  CallNumber whole_until = 0;     ///< Every call before it runs.
  std::set<CallNumber> refused;   ///< Calls at which some driver raises an error.
  bool doubts_refused = false;    ///< The plan holds whether or not those work. It must not bake then.
};

/// A plan for a trace that is written out, and so can hold other calls and other bytes than the recording.
struct TrimPlan {
  Plan plan;
  std::vector<Bake> bakes;  ///< In the order of replay.
  std::size_t renders_baked = 0;
  std::map<CallNumber, DeadBytes> dead_bytes;
};

/// It reads the trace once, or again where the analysis cannot follow all of it. Only a replay can tell whether it
/// holds.
TrimPlan plan_trim(const TrimRequest& request);

}  // namespace retrace
