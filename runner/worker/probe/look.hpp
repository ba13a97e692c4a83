#pragma once

#include <functional>

#include "probe/live_frame.hpp"

namespace retrace {

/// The draw that a question is about.
struct DrawChoice {
  const FrameRender& render;
  std::optional<std::size_t> draw;  ///< Within the render's display list. Nothing looks before the list.
};

/// What is about to run.
struct NextDraw {
  Render kind = Render::draw;
  bool is_listed = false;
  bool has_listed_program = false;      ///< The list itself has chosen the program, so no experiment can replace it.
  std::vector<const Call*> list_draws;  ///< The first call of each draw of the render's display list.
};

/// Runs the frame up to a draw, and calls `look` in its place, with the experiments in force.
void look_at(LiveFrame& frame, const DrawChoice& choice, const Experiments& experiments,
             const std::function<void(const NextDraw&)>& look);

}  // namespace retrace
