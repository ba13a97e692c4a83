#include "report/assets.hpp"

#include <nettle/base64.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "image/compare.hpp"
#include "image/png.hpp"
#include "report/log_tail.hpp"
#include "suite/result.hpp"

namespace retrace {
namespace {

constexpr std::size_t kHtmlLogBytes = 128 << 10;

std::string id_of(std::string_view content) { return sha256(content).substr(0, 20); }

std::string data_address(std::string_view png) {
  std::string digits(BASE64_ENCODE_RAW_LENGTH(png.size()), '\0');
  base64_encode_raw(digits.data(), png.size(), reinterpret_cast<const std::uint8_t*>(png.data()));
  return "data:image/png;base64," + digits;
}

/// A browser must show the values that were compared, so anything but opaque 8-bit RGB is converted.
std::string as_compared(const fs::path& file) {
  constexpr std::size_t kDepthOffset = 24;
  std::string png = read_file(file);
  const bool is_rgb8 = png.size() > kDepthOffset && png.compare(kDepthOffset, 2, "\x08\x02") == 0;
  const bool has_clear_colour = png.find("tRNS") < png.find("IDAT");
  return is_rgb8 && !has_clear_colour ? png : encode_png(read_png(file));
}

std::string id_of_file(const fs::path& file) {
  try {
    return id_of(read_file(file));
  } catch (const Error& error) {
    return id_of(error.what());  // Making the asset fails in the same way, and the page then says why.
  }
}

}  // namespace

Asset baseline_asset(const fs::path& file) {
  return {"baseline", id_of_file(file), [file] { return data_address(as_compared(file)); }};
}

std::vector<Asset> assets_in(const fs::path& folder, bool scored) {
  std::vector<Asset> assets;
  if (folder.empty()) return assets;
  const auto add_picture = [&](const char* name) {
    const fs::path file = folder / name;
    if (std::error_code absent; !fs::is_regular_file(file, absent)) return false;
    assets.push_back({file.stem(), id_of_file(file), [file] { return data_address(as_compared(file)); }});
    return true;
  };
  for (const char* name : {kGoldenFile, kActualFile, kDiffFile}) add_picture(name);
  if (scored && assets.size() == 3) {
    assets.push_back({"ssim_map", id_of(assets[0].id + assets[1].id), [folder] {
                        const Image map = ssim_map(read_png(folder / kGoldenFile), read_png(folder / kActualFile));
                        return data_address(encode_png(map));
                      }});
  }
  if (add_picture(kSecondFile)) {
    assets.push_back({"second_diff", id_of(id_of_file(folder / kActualFile) + assets.back().id + "diff"), [folder] {
                        const Image actual = read_png(folder / kActualFile);
                        const Image second = read_png(folder / kSecondFile);
                        return data_address(encode_png(diff_picture(actual, second, {}, compare(actual, second, {}))));
                      }});
  }
  if (const std::string log = log_tail(folder, kHtmlLogBytes); !log.empty()) {
    assets.push_back({"log", id_of("log:" + log), [folder] { return log_tail(folder, kHtmlLogBytes); }});
  }
  return assets;
}

}  // namespace retrace
