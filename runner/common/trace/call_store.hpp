#pragma once

#include <memory>
#include <vector>

#include "trace/call.hpp"

namespace retrace {

/// Deep copies of calls, for consumers that run them again. Signatures stay with the reader, which must outlive this.
class CallStore {
 public:
  CallStore();
  CallStore(CallStore&&) noexcept;
  CallStore& operator=(CallStore&&) noexcept;
  ~CallStore();

  void add(const Call& call);
  void clear();
  const std::vector<Call>& calls() const { return calls_; }

 private:
  struct Memory;
  std::unique_ptr<Memory> memory_;
  std::vector<Call> calls_;
};

}  // namespace retrace
