#pragma once

#include <optional>

#include "base/command.hpp"
#include "suite/run.hpp"

namespace retrace {

/// The options that `retrace run` and retrace_tests share, as the user gave them.
class RunArguments {
 public:
  /// The command writes into this object, which must outlive it.
  void add_to(Command& command);

  /// With RETRACE_UPDATE_GOLDENS, RETRACE_FAST_FORWARD and RETRACE_RETRIES where the command line is silent.
  RunOptions resolve() const;

 private:
  RunOptions options_;
  std::optional<std::string> update_;
  std::optional<int> retries_;
  bool full_replay_ = false;
  bool fast_forward_ = false;
};

}  // namespace retrace
