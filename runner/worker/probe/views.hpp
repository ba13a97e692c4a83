#pragma once

#include <set>
#include <string>

#include "probe/live_frame.hpp"

namespace retrace {

struct ViewRequest {
  enum class View { drawn, only, highlight, overdraw };

  View view = View::drawn;
  std::string attachment;  ///< Empty for the one that the render's picture shows.
  std::set<std::size_t> selected;
  bool stretch = false;
};

/// A render target just after a render.
Image view_after(LiveFrame& frame, const FrameRender& render, const ViewRequest& request,
                 const Experiments& experiments);

/// With the least value black and the greatest white.
Image stretched(const Pixels& pixels);

}  // namespace retrace
