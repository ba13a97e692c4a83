#pragma once

#include <cstdio>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "report/pace.hpp"
#include "report/terminal.hpp"
#include "suite/run.hpp"

namespace retrace {

/// One line that fits a terminal, and that kEraseLine takes away again.
std::string redrawn_line(const std::string& text, const Screen& screen);
constexpr const char* kEraseLine = "\r\x1b[K";

/// Prints a line for each row that ends, and how the others stand: rows done, call reached and time left.
/// A terminal has that in one line that is redrawn; elsewhere it comes as a plain line after each long silence.
class LiveProgress : public RunObserver {
 public:
  /// Seconds since any fixed moment.
  using Clock = std::function<double()>;

  /// `stream` must outlive the object.
  LiveProgress(const std::vector<Row>& rows, std::FILE* stream);
  LiveProgress(const std::vector<Row>& rows, std::FILE* stream, Screen screen, Clock clock);
  LiveProgress(const LiveProgress&) = delete;
  LiveProgress& operator=(const LiveProgress&) = delete;
  ~LiveProgress() override;

  void row_started(const Row& row) override;
  void call_reached(const Row& row, CallNumber call, double share) override;
  void row_done(const Row& row, const Result& result) override;

 private:
  struct Running {
    std::string test_name;
    double cost = 0;
    double started = 0;
    std::optional<CallNumber> call;
    double share = 0;
    Pace pace;
  };

  std::string counter() const;
  bool can_go_by_other_rows() const;
  std::optional<double> seconds_left() const;
  std::string standing() const;
  void show_standing();
  void print(const std::string& text);

  std::FILE* stream_;
  Screen screen_;
  Clock clock_;
  double last_printed_;
  bool line_is_open_ = false;
  std::size_t rows_;
  std::size_t done_ = 0;
  std::size_t failed_ = 0;
  bool has_hints_ = false;  ///< Without duration hints, all rows have one cost.
  double cost_waiting_ = 0;
  double cost_done_ = 0;
  double seconds_done_ = 0;       ///< Of the rows that are done, added up.
  std::vector<Running> running_;  ///< Oldest first.
};

}  // namespace retrace
