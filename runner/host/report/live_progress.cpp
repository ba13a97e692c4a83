#include "report/live_progress.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "report/text.hpp"

namespace retrace {
namespace {

constexpr double kRedrawSeconds = 0.1;
constexpr double kSilenceSeconds = 15;

double cost_of(const Row& row) { return row.cost > 0 ? row.cost : 1; }

}  // namespace

std::string redrawn_line(const std::string& text, const Screen& screen) {
  // With wrapping off, characters of double width cannot push the line onto a second one.
  return fmt::format("\x1b[?7l{}\x1b[?7h", one_line(text, screen.columns - 1));
}

LiveProgress::LiveProgress(const std::vector<Row>& rows, std::FILE* stream)
    : LiveProgress(rows, stream, screen_of(stream), steady_seconds) {}

LiveProgress::LiveProgress(const std::vector<Row>& rows, std::FILE* stream, Screen screen, Clock clock)
    : stream_(stream), screen_(screen), clock_(std::move(clock)), last_printed_(clock_()), rows_(rows.size()) {
  for (const Row& row : rows) {
    cost_waiting_ += cost_of(row);
    has_hints_ |= row.cost != rows.front().cost;
  }
}

LiveProgress::~LiveProgress() { print(""); }

void LiveProgress::row_started(const Row& row) {
  running_.push_back({row.test_name, cost_of(row), clock_()});
  cost_waiting_ -= cost_of(row);
  if (screen_.columns > 0) show_standing();
}

void LiveProgress::call_reached(const Row& row, CallNumber call, double share) {
  const auto running = std::ranges::find(running_, row.test_name, &Running::test_name);
  if (running == running_.end()) return;
  running->call = call;
  running->share = std::clamp(share, 0.0, 1.0);
  running->pace.note(clock_(), running->share);
  if (clock_() - last_printed_ >= (screen_.columns > 0 ? kRedrawSeconds : kSilenceSeconds)) show_standing();
}

void LiveProgress::row_done(const Row& row, const Result& result) {
  std::erase_if(running_, [&](const Running& running) { return running.test_name == row.test_name; });
  ++done_;
  failed_ += counts_as_passed(result.status) ? 0 : 1;
  if (result.status != Status::skip && result.status != Status::error) {  // Those may have replayed nothing.
    cost_done_ += cost_of(row);
    seconds_done_ += result.seconds;
  }
  print(fmt::format("{} {}\n", counter(), result_line(result, screen_)));
  if (screen_.columns > 0 && !running_.empty()) show_standing();
}

std::string LiveProgress::counter() const {
  return fmt::format("[{:>{}}/{}]", done_, std::to_string(rows_).size(), rows_);
}

/// One game may take twenty times as long as the next, so a few rows without hints say little of the others.
bool LiveProgress::can_go_by_other_rows() const {
  constexpr std::size_t kFewestRows = 5;
  return has_hints_ || done_ >= kFewestRows;
}

/// A running row goes by its own pace. For the others, costs give the proportions and the rows so far the scale.
/// No estimate is better than a wild one, so there is none while a row has no pace and does not go like the others.
std::optional<double> LiveProgress::seconds_left() const {
  const double now = clock_();
  double known_cost = cost_done_;
  double known_seconds = seconds_done_;
  double sum = 0;
  double longest = 0;
  for (const Running& running : running_) {
    const double elapsed = now - running.started;
    std::optional<double> left = running.pace.seconds_left(now);
    if (!left) {
      const double usual = cost_done_ > 0 && can_go_by_other_rows() ? running.cost * seconds_done_ / cost_done_ : 0;
      if (elapsed >= usual || (running.share > 0 && elapsed > 2 * usual * running.share)) return std::nullopt;
      left = usual - elapsed;
    }
    known_cost += running.cost;
    known_seconds += elapsed + *left;
    sum += *left;
    longest = std::max(longest, *left);
  }
  if (can_go_by_other_rows()) sum += std::max(cost_waiting_, 0.0) * known_seconds / known_cost;
  return std::max(longest, sum / static_cast<double>(running_.size()));
}

std::string LiveProgress::standing() const {
  // The name comes last, as that is where a narrow terminal cuts the line.
  Strings parts;
  if (failed_ > 0) parts.push_back(fmt::format("{} failed", failed_));
  const bool counts_all_rows = can_go_by_other_rows() || done_ + running_.size() == rows_;
  if (const auto left = seconds_left())
    parts.push_back(fmt::format("{} {} left", counts_all_rows ? "about" : "at least", duration_text(*left)));
  if (running_.size() > 1) parts.push_back(fmt::format("{} running", running_.size()));
  const Running& oldest = running_.front();
  const std::string share = oldest.share > 0 ? fmt::format(" ({:.0f}%)", std::floor(oldest.share * 100)) : "";
  parts.push_back(oldest.call ? fmt::format("call {}{} of {}", *oldest.call, share, oldest.test_name)
                              : fmt::format("starting {}", oldest.test_name));
  return fmt::format("{} {}", counter(), join(parts, ", "));
}

void LiveProgress::show_standing() {
  if (screen_.columns == 0) {
    print(one_line(standing()) + "\n");
    return;
  }
  print(redrawn_line(standing(), screen_));
  line_is_open_ = true;
}

void LiveProgress::print(const std::string& text) {
  if (std::exchange(line_is_open_, false)) std::fputs(kEraseLine, stream_);
  std::fputs(text.c_str(), stream_);
  std::fflush(stream_);
  last_printed_ = clock_();
}

}  // namespace retrace
