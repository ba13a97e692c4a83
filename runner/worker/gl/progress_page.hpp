#pragma once

#include <atomic>

#include "trace/call.hpp"

namespace retrace {

/// Memory that the driver's process shares with the worker that started it. It tells where the driver is, at the price
/// of two stores a call, and can still be read after a crash.
struct ProgressPage {
  static constexpr std::size_t kFunctions = 4096;
  static constexpr std::size_t kNameLength = 64;

  void enter(const Call& call) {
    const std::uint32_t index = call.signature->index;
    if (index < kFunctions && names[index][0] == '\0') call.name().copy(names[index], kNameLength - 1);
    function.store(index, std::memory_order_relaxed);
    calls.store(call.number + 1, std::memory_order_relaxed);
  }

  std::atomic<std::uint64_t> calls = 0;     ///< One more than the number of the call that was entered last.
  std::atomic<std::uint32_t> function = 0;  ///< Its index in `names`.
  std::atomic<double> share_done = 0;
  std::atomic<bool> crashed_in_own_code = false;
  // String literals of the program. The first tells where it is loaded in the driver's process.
  const char* landmark = nullptr;
  std::atomic<const char*> own_function = nullptr;
  std::atomic<const char*> optional_work = nullptr;
  char names[kFunctions][kNameLength] = {};
};

/// Where the driver's process finds the file of its page.
constexpr int kProgressPageDescriptor = 4;

/// The page in a file that starts as zeros. The caller unmaps it.
ProgressPage* map_progress_page(int descriptor);

/// In the driver's process.
ProgressPage& progress_page();

}  // namespace retrace
