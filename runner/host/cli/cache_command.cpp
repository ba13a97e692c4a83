#include <memory>

#include "cache/cache.hpp"
#include "cache/sizes.hpp"
#include "cli/commands.hpp"

namespace retrace {
namespace {

int show_cache() {
  const std::uint64_t limit = cache_limit();
  fmt::print("{}\n  {:<10} {:>7} {:>12}\n", cache_folder(), "section", "entries", "size");
  std::uint64_t total = 0;
  for (const CacheSection& section : cache_contents()) {
    fmt::print("  {:<10} {:>7} {:>12}\n", section.name, section.entries, size_text(section.bytes));
    total += section.bytes;
  }
  fmt::print("{} used of {} (RETRACE_CACHE_LIMIT)\n", size_text(total), size_text(limit));
  return kExitPassed;
}

int clear_cache() {
  const CacheTrim trimmed = trim_cache(0);
  fmt::print("Freed {} in {}\n", size_text(trimmed.freed_bytes), cache_folder());
  if (trimmed.in_use > 0) fmt::print("Entries kept because they are in use: {}\n", trimmed.in_use);
  if (!trimmed.fault.empty()) fail("{}", trimmed.fault);
  return kExitPassed;
}

}  // namespace

Command cache_command() {
  const auto clear = std::make_shared<bool>(false);
  Command command{.name = "cache",
                  .summary = "Show or empty the cache of unpacked traces, downloads and fast-forward plans",
                  .examples = {"retrace cache", "retrace cache --clear"},
                  .run = [clear] { return *clear ? clear_cache() : show_cache(); }};
  command.flag("--clear", *clear, "Remove every entry that is not in use");
  return command;
}

}  // namespace retrace
