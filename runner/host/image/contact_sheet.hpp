#pragma once

#include <string>
#include <vector>

#include "base/image.hpp"

namespace retrace {

/// An RGB picture that fits into a square of this side. It is never enlarged.
Image thumbnail(const Image& picture, int side);

struct Captioned {
  Image picture;        ///< RGB.
  std::string caption;  ///< ASCII.
};

/// The pictures in rows, each above its caption.
Image contact_sheet(const std::vector<Captioned>& pictures);

}  // namespace retrace
