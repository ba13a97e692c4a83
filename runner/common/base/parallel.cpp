#include "base/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

namespace retrace {

int core_count() {
  cpu_set_t cores;
  return ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? std::max(CPU_COUNT(&cores), 1) : 1;
}

void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr first_failure;
  const auto take_items = [&] {
    for (std::size_t item = next++; item < count && !failed; item = next++) {
      try {
        work(item);
      } catch (...) {
        if (!failed.exchange(true)) first_failure = std::current_exception();
      }
    }
  };
  {
    std::vector<std::jthread> others;
    for (std::size_t i = 1; i < std::min<std::size_t>(std::max(threads, 1), count); ++i) {
      others.emplace_back(take_items);
    }
    take_items();
  }
  if (first_failure) std::rethrow_exception(first_failure);
}

}  // namespace retrace
