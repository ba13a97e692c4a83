#pragma once

#include <chrono>

#include "base/process.hpp"

namespace retrace {

/// A time limit that runs from the making of the object.
class Deadline {
 public:
  explicit Deadline(Seconds limit) : limit_(limit) {}

  Seconds limit() const { return limit_; }
  Seconds elapsed() const { return std::chrono::steady_clock::now() - start_; }
  Seconds left() const { return limit_ - elapsed(); }
  bool passed() const { return left() <= Seconds::zero(); }

 private:
  Seconds limit_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace retrace
