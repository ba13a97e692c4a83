#pragma once

#include <vector>

#include "plan/analysis.hpp"
#include "plan/trim_plan.hpp"

namespace retrace::plan {

/// An object that renders have written to, at the start of a frame.
struct Bakeable {
  struct Piece {
    Contents contents;
    Cell cell;
  };

  Bake bake;  ///< Without its pieces.
  std::vector<Piece> pieces;
  Flow::Root root;  ///< Puts uploads in the place of all pieces.
};

/// Those of the current context, after `call`.
std::vector<Bakeable> bakeable_objects(Tracker& tracker, const Call& call);

}  // namespace retrace::plan
