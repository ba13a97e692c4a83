#include "report/live_progress.hpp"

#include <algorithm>
#include <chrono>

#include "report/text.hpp"

namespace retrace {
namespace {

constexpr double kRedrawSeconds = 0.1;
constexpr double kSilenceSeconds = 15;
constexpr double kFirstEstimateSeconds = 2;

double steady_seconds() { return Seconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }

double cost_of(const Row& row) { return row.cost > 0 ? row.cost : 1; }

}  // namespace

LiveProgress::LiveProgress(const std::vector<Row>& rows, std::FILE* stream)
    : LiveProgress(rows, stream, screen_of(stream), steady_seconds) {}

LiveProgress::LiveProgress(const std::vector<Row>& rows, std::FILE* stream, Screen screen, Clock clock)
    : stream_(stream),
      screen_(screen),
      clock_(std::move(clock)),
      started_(clock_()),
      last_printed_(started_),
      rows_(rows.size()) {
  for (const Row& row : rows) cost_ += cost_of(row);
}

LiveProgress::~LiveProgress() { print(""); }

void LiveProgress::row_started(const Row& row) {
  running_.push_back({row.test_name, cost_of(row)});
  if (screen_.columns > 0) show_standing();
}

void LiveProgress::call_reached(const Row& row, CallNumber call, double share) {
  const auto running = std::ranges::find(running_, row.test_name, &Running::test_name);
  if (running == running_.end()) return;
  running->call = call;
  running->share = std::clamp(share, 0.0, 1.0);
  if (clock_() - last_printed_ >= (screen_.columns > 0 ? kRedrawSeconds : kSilenceSeconds)) show_standing();
}

void LiveProgress::row_done(const Row& row, const Result& result) {
  std::erase_if(running_, [&](const Running& running) { return running.test_name == row.test_name; });
  ++done_;
  failed_ += counts_as_passed(result.status) ? 0 : 1;
  cost_done_ += cost_of(row);
  print(fmt::format("{} {}\n", counter(), result_line(result, screen_)));
  if (screen_.columns > 0 && !running_.empty()) show_standing();
}

std::string LiveProgress::counter() const {
  return fmt::format("[{:>{}}/{}]", done_, std::to_string(rows_).size(), rows_);
}

/// Costs give only the rows' proportions; the pace so far gives the scale, whatever the machine and the job count.
std::optional<double> LiveProgress::seconds_left() const {
  double done = cost_done_;
  for (const Running& running : running_) done += running.cost * running.share;
  const double elapsed = clock_() - started_;
  if (done <= 0 || elapsed < kFirstEstimateSeconds) return std::nullopt;
  return elapsed * std::max(cost_ - done, 0.0) / done;
}

std::string LiveProgress::standing() const {
  // The name comes last, as that is where a narrow terminal cuts the line.
  Strings parts;
  if (failed_ > 0) parts.push_back(fmt::format("{} failed", failed_));
  if (const auto left = seconds_left()) parts.push_back(fmt::format("about {} left", duration_text(*left)));
  if (running_.size() > 1) parts.push_back(fmt::format("{} running", running_.size()));
  const Running& oldest = running_.front();
  parts.push_back(oldest.call
                      ? fmt::format("call {} ({:.0f}%) of {}", *oldest.call, oldest.share * 100, oldest.test_name)
                      : fmt::format("starting {}", oldest.test_name));
  return fmt::format("{} {}", counter(), join(parts, ", "));
}

void LiveProgress::show_standing() {
  if (screen_.columns == 0) {
    print(one_line(standing()) + "\n");
    return;
  }
  // With wrapping off, characters of double width cannot push the line onto a second one.
  print(fmt::format("\x1b[?7l{}\x1b[?7h", one_line(standing(), screen_.columns - 1)));
  line_is_open_ = true;
}

void LiveProgress::print(const std::string& text) {
  if (std::exchange(line_is_open_, false)) std::fputs("\r\x1b[K", stream_);
  std::fputs(text.c_str(), stream_);
  std::fflush(stream_);
  last_printed_ = clock_();
}

}  // namespace retrace
