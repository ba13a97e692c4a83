#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <tuple>
#include <vector>

#include "gl/context.hpp"

namespace retrace {

struct GlMessage {
  std::string kind;  ///< "gl_error", "compile_log", "link_log" or "warning".
  std::optional<CallNumber> call;
  std::string function;
  std::string text;
  std::uint64_t count = 1;
};

/// Collects what the driver and the replayer have to say, with the call that it is about. It must outlive the
/// contexts that it watches.
class Messages {
 public:
  /// `strict` has the driver report in step with the calls even where that turns its own thread off, and asks
  /// glGetError as well.
  explicit Messages(bool strict) : strict_(strict) {}

  /// Routes the errors of the current context here.
  void watch(Context& context);

  void enter(const Call* call) { call_ = call; }
  /// After each call of the trace.
  void check(const Context& context) {
    if ((strict_ || !context.reports_errors) && !context.in_begin_end) poll();
  }
  /// About the call that was entered last.
  void add(std::string kind, std::string_view text);

  std::vector<GlMessage> all() const;
  std::size_t size() const;
  /// All GL errors so far, repeats too.
  std::uint64_t error_count() const { return error_count_; }
  /// Those of them that came from a thread of the driver, so that their call is not known.
  std::uint64_t late_error_count() const { return late_error_count_; }
  /// With `strict`: whether every context's debug output answered a test message.
  bool debug_output_is_live() const { return probes_sent_ > 0 && probes_heard_ == probes_sent_; }

 private:
  static void GLAPIENTRY on_debug_message(GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei length,
                                          const GLchar* text, const void* self);
  void poll();

  const bool strict_;
  const std::thread::id thread_ = std::this_thread::get_id();
  const Call* call_ = nullptr;
  std::uint64_t errors_at_last_poll_ = 0;
  std::atomic<std::uint64_t> error_count_ = 0;
  std::atomic<std::uint64_t> late_error_count_ = 0;
  int probes_sent_ = 0;
  std::atomic<int> probes_heard_ = 0;

  mutable std::mutex mutex_;  ///< Drivers report from threads of their own.
  std::vector<GlMessage> messages_;
  std::map<std::tuple<std::string, std::string, std::string>, std::size_t> index_of_;
};

/// While it lives, errors in the current context are our own, and are dropped.
class OwnCalls {
 public:
  explicit OwnCalls(const Context& context);
  OwnCalls(const OwnCalls&) = delete;
  OwnCalls& operator=(const OwnCalls&) = delete;
  ~OwnCalls();

 private:
  bool was_reporting_;
};

/// Clears the error flags of the current context, and tells whether one was set.
bool take_gl_errors();

}  // namespace retrace
