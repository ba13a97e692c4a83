#pragma once

#include <optional>
#include <vector>

#include "gl/invocation.hpp"

namespace retrace {

struct LimitRule;

/// The arguments of one function that may have been legal on the recording GPU, and be too much for this driver.
class ArgumentLimits {
 public:
  ArgumentLimits() = default;
  explicit ArgumentLimits(const Function& function);

  /// Whether every driver takes these arguments, so that this one need not be asked.
  bool are_safe(const Call& call) const {
    for (const Argument& argument : arguments_) {
      if (call[argument.index].integer() > argument.always_safe) return false;
    }
    return true;
  }

  /// The call's arguments for this driver; nothing where it only resets what the driver does not have. It says what it
  /// changed, and names each limit that cannot be got round.
  std::optional<std::vector<Value>> fit(Invocation& call) const;

 private:
  struct Argument {
    std::size_t index;
    std::int64_t always_safe;
    const LimitRule* rule;
  };

  std::vector<Argument> arguments_;
};

}  // namespace retrace
