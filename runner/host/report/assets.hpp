#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace retrace {

/// A picture or a log of the HTML report. The page reads one only when it shows it.
struct Asset {
  std::string role;                   ///< "golden", "actual", "diff", "ssim_map", "second", "second_diff" or "log".
  std::string id;                     ///< Of the content, so that rows with equal files share them.
  std::function<std::string()> make;  ///< The log's text or the picture's data: address. May throw an Error.
};

/// What the folder of a row, an attempt or a target has to show. Only one that was `scored` can have an SSIM map.
std::vector<Asset> assets_in(const fs::path& folder, bool scored);

/// The picture that a row had in an earlier run. Its role is "baseline".
Asset baseline_asset(const fs::path& file);

}  // namespace retrace
