#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <tuple>
#include <vector>

#include "gl/own_calls.hpp"

namespace retrace {

/// Collects what the driver and the replayer have to say, with the call that it is about. It must outlive the
/// contexts that it watches.
class Messages {
 public:
  /// `strict` has the driver report in step with the calls even where that turns its own thread off, and asks
  /// glGetError as well.
  explicit Messages(bool strict) : strict_(strict) {}

  /// Routes the errors of the current context here.
  void watch(Context& context);

  void enter(const Call* call) {
    call_ = call;
    fresh_errors_.clear();
  }
  /// These two stand around each call of the trace, so that only its own errors are counted.
  void drop_own_errors(const Context& context) {
    if (must_ask(context) && may_have_own_errors()) take_gl_errors();
  }
  void check(const Context& context) {
    if (must_ask(context)) poll();
  }
  /// About the call that was entered last. Returns its index in all().
  std::size_t add(std::string kind, std::string_view text);

  std::vector<DriverMessage> all() const;
  /// The indices of the GL errors that came in step with a call, since it was entered.
  const std::vector<std::size_t>& fresh_errors() const { return fresh_errors_; }
  std::string text_of(std::size_t index) const;
  /// All GL errors so far, repeats too.
  std::uint64_t error_count() const { return error_count_; }
  /// Those of them that came from a thread of the driver, so that their call is not known.
  std::uint64_t late_error_count() const { return late_error_count_; }
  /// With `strict`: whether every context's debug output answered a test message.
  bool debug_output_is_live() const { return probes_sent_ > 0 && probes_heard_ == probes_sent_; }

 private:
  static void GLAPIENTRY on_debug_message(GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei length,
                                          const GLchar* text, const void* self);
  bool must_ask(const Context& context) const { return (strict_ || !context.reports_errors) && !context.in_begin_end; }
  void poll();

  const bool strict_;
  const std::thread::id thread_ = std::this_thread::get_id();
  const Call* call_ = nullptr;
  std::uint64_t errors_at_last_poll_ = 0;
  std::atomic<std::uint64_t> error_count_ = 0;
  std::atomic<std::uint64_t> late_error_count_ = 0;
  std::vector<std::size_t> fresh_errors_;
  int probes_sent_ = 0;
  std::atomic<int> probes_heard_ = 0;

  mutable std::mutex mutex_;  ///< Drivers report from threads of their own.
  std::vector<DriverMessage> messages_;
  std::map<std::tuple<std::string, std::string, std::string>, std::size_t> index_of_;
};

}  // namespace retrace
