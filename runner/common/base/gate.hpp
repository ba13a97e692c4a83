#pragma once

#include <vector>

#include "base/json_fwd.hpp"

namespace retrace {

/// Pixels count from the top left.
struct Rect {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  bool operator==(const Rect&) const = default;
  RETRACE_FIELDS(x, y, width, height)
};

enum class Metric { windowed, global };

/// Settings of the search for patches of wrong pixels.
struct LocalCheck {
  /// `strict` is for two pictures of one renderer, `tolerant` for those of two. `automatic` goes by the golden's note.
  enum class Mode { automatic, strict, tolerant };

  bool enabled = true;
  Mode mode = Mode::automatic;
  // These two tune the tolerant check.
  int tolerance = 24;  ///< How far, of 255, a pixel may lie outside the range of the other picture's neighbours.
  int min_patch = 16;  ///< The fewest wrong pixels that make a patch.

  bool operator==(const LocalCheck&) const = default;
  RETRACE_FIELDS(enabled, mode, tolerance, min_patch)
};

/// What a picture must meet to match its golden.
struct Gate {
  Metric metric = Metric::windowed;
  double threshold = 0.99;
  Rect crop;  ///< A size of 0 means "to the edge".
  LocalCheck local_check;
  std::vector<Rect> ignore;  ///< In the coordinates of the whole frame.

  bool operator==(const Gate&) const = default;
  RETRACE_FIELDS(metric, threshold, crop, local_check, ignore)
};

}  // namespace retrace
