#pragma once

#include <atomic>
#include <utility>

namespace retrace {

/// Says, while it lives, whose code this thread runs, so that a crash of retrace is not blamed on the driver. A thread
/// that has none is the driver's.
class CodeOwner {
 public:
  enum Owner : bool { driver, retrace };

  explicit CodeOwner(Owner owner) : outer_(std::exchange(current, owner)) {}
  CodeOwner(const CodeOwner&) = delete;
  CodeOwner& operator=(const CodeOwner&) = delete;
  ~CodeOwner() { current = outer_; }

  /// From now on, a fatal signal in retrace's own code sets `flag` before it ends the process.
  static void note_own_crashes(std::atomic<bool>& flag);

 private:
  static inline thread_local Owner current = driver;
  Owner outer_;
};

}  // namespace retrace
