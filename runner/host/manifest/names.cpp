#include "manifest/names.hpp"

#include <algorithm>
#include <cctype>
#include <unordered_map>

#include "base/hash.hpp"

namespace retrace {
namespace {

bool continues_a_character(char byte) { return (byte & 0xC0) == 0x80; }

std::string one_folder(std::string name) {
  constexpr std::size_t kLongest = 200;
  std::ranges::replace(name, '/', '_');
  if (name == "." || name == "..") std::ranges::fill(name, '_');
  std::size_t length = std::min(name.size(), kLongest);
  while (length > 0 && continues_a_character(name[length])) --length;
  return name.substr(0, length);
}

}  // namespace

std::string portable_name(std::string_view name) {
  std::string portable;
  for (const char letter : name) {
    if (continues_a_character(letter)) continue;
    portable += std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '.' || letter == '-' ? letter : '_';
  }
  return portable;
}

Strings folder_names(const Strings& names, const std::function<std::string(std::string_view)>& spell) {
  Strings folders;
  std::unordered_map<std::string, int> uses;
  for (const std::string& name : names) ++uses[folders.emplace_back(one_folder(spell(name)))];
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (folders[i] == names[i] || uses[folders[i]] == 1) continue;
    const std::string suffix = "-" + sha256(names[i]).substr(0, 8);
    do {
      folders[i] += suffix;
    } while (!uses.emplace(folders[i], 2).second);
  }
  return folders;
}

std::string_view built_in_label_in(std::string_view label) {
  for (const std::string_view built_in :
       {"retrace", "DirectGLES", "DirectVulkan", "monolith", "verify", "inproc", "spawn", "in-ci", "split"}) {
    if (contains(label, built_in)) return built_in;
  }
  const std::size_t shard = label.find("shard-");
  return shard != std::string_view::npos && contains(label.substr(shard), "-of-") ? "shard-<i>-of-<n>" : "";
}

void name_row(Row& row, std::string_view test_case, const std::string& case_folder) {
  const Driver& driver = row.driver;
  const std::string cell = driver.lane == kMonolith ? driver.backend : driver.backend + "." + driver.lane;
  row.test_name = fmt::format("retrace.{}.{}", test_case, cell);
  row.folder = case_folder + "/" + cell;
  row.labels.insert(row.labels.begin(), {"retrace", driver.backend, driver.lane});
}

}  // namespace retrace
