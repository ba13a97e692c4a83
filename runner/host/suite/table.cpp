#include "suite/table.hpp"

#include <algorithm>

namespace retrace {

std::string aligned_table(const std::vector<Strings>& lines) {
  std::vector<std::size_t> widths;
  for (const Strings& cells : lines) {
    widths.resize(std::max(widths.size(), cells.size()));
    for (std::size_t i = 0; i < cells.size(); ++i) widths[i] = std::max(widths[i], cells[i].size());
  }
  std::string table;
  for (const Strings& cells : lines) {
    std::string line;
    for (std::size_t i = 0; i < cells.size(); ++i) line += fmt::format("{:<{}}  ", cells[i], widths[i]);
    table += fmt::format("  {}\n", trim(line));
  }
  return table;
}

std::string short_path(const fs::path& file) {
  std::error_code unknown;
  const fs::path relative = file.lexically_relative(fs::current_path(unknown));
  return relative.empty() || *relative.begin() == ".." ? file : relative;
}

}  // namespace retrace
