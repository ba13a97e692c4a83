#pragma once

#include "report/report.hpp"

namespace retrace {

constexpr std::size_t kDefaultEmbedMebibytes = 64;

/// Writes a page that needs no network and none of the output folders. Pictures and logs go into the page, those of
/// failures first, up to `embed_mebibytes`; the rest go into a folder beside it, report.files for report.html.
/// Returns that folder if the page needs it.
std::optional<fs::path> write_html_report(const Report& report, const fs::path& file,
                                          std::size_t embed_mebibytes = kDefaultEmbedMebibytes);

}  // namespace retrace
