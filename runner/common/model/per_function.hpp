#pragma once

#include <optional>
#include <vector>

#include "trace/call.hpp"

namespace retrace {

/// Something that is worked out once for each function of one trace.
template <class T>
class PerFunction {
 public:
  /// `make` gets the function's name.
  template <class Make>
  const T& get(const Call& call, const Make& make) {
    const std::size_t index = call.signature->index;
    if (index >= known_.size()) known_.resize(index + 1);
    if (!known_[index]) [[unlikely]]
      known_[index] = make(call.name());
    return *known_[index];
  }

 private:
  std::vector<std::optional<T>> known_;
};

}  // namespace retrace
