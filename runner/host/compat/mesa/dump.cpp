#include "compat/mesa/steps.hpp"
#include "image/png.hpp"

namespace retrace {
namespace {

std::vector<CallNumber> parse_call_list(const std::string& text) {
  constexpr std::int64_t kMostInARange = 1000;  // All pictures of a replay are in memory at once.
  std::vector<CallNumber> calls;
  if (text.empty()) return calls;
  for (const std::string& item : split(text, ',')) {
    const std::size_t dash = item.find('-');
    const auto first = parse_integer(trim(item.substr(0, dash)));
    const auto last = dash == std::string::npos ? first : parse_integer(trim(item.substr(dash + 1)));
    if (!first || !last || *last < *first) fail("--calls: '{}' is neither a call number nor a range such as 5-9", item);
    if (*last - *first >= kMostInARange) fail("--calls: '{}' holds more than {} calls", item, kMostInARange);
    for (std::int64_t step = 0; step <= *last - *first; ++step) calls.push_back(*first + step);
  }
  return calls;
}

}  // namespace

PiglitResult piglit_dump(const PiglitOptions& options, const fs::path& trace, const std::string& calls) {
  const std::vector<CallNumber> wanted = parse_call_list(calls);
  return crash_on_error([&] {
    ReplayJob job = piglit_job(options, trace);
    job.task.calls = wanted;
    for (const auto& [call, picture] : replay_aloud(job).pictures) {
      const fs::path file = options.output / (piglit_picture_name(trace, call) + ".png");
      write_png(file, picture);
      fmt::print("Wrote {}\n", file);
    }
    return PiglitResult::pass;
  });
}

}  // namespace retrace
