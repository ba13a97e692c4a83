#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.hpp"

namespace retrace {

/// A page of memory that the worker shares with its caller. It tells which call the driver is in, at the price of
/// two stores a call, and can still be read after a crash.
class Progress {
 public:
  /// Makes a new page.
  Progress();
  /// Maps the caller's page.
  explicit Progress(Descriptor page);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  int descriptor() const { return file_.get(); }

  /// Gives the function of this index its name, once, before the first enter() with it.
  void name_function(std::uint32_t index, std::string_view name);
  void enter(CallNumber call, std::uint32_t function) {
    page_->function.store(function, std::memory_order_relaxed);
    page_->calls.store(call + 1, std::memory_order_relaxed);
  }
  void set_share_done(double share) { page_->share_done.store(share, std::memory_order_relaxed); }

  /// The call that was entered last, with its function. Empty before the first.
  Place place() const;
  /// From 0 to 1.
  double share_done() const { return page_->share_done.load(std::memory_order_relaxed); }

 private:
  static constexpr std::size_t kFunctions = 4096;
  static constexpr std::size_t kNameLength = 64;

  struct Page {
    std::atomic<std::uint64_t> calls;
    std::atomic<std::uint32_t> function;
    std::atomic<double> share_done;
    char names[kFunctions][kNameLength];
  };

  Descriptor file_;
  Page* page_ = nullptr;
};

}  // namespace retrace
