#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>

#include "gl/context.hpp"

namespace retrace {

/// A window or a pbuffer of the trace. The driver's surface is made when a context first draws to it.
struct Drawable {
  bool is_pbuffer = false;
  bool srgb = false;
  int width = 0;
  int height = 0;
  int asked_samples = 0;  ///< By its own configuration, which counts for a context that has none.
  int samples = 0;
  EGLConfig config = nullptr;
  EglObject egl;
};

/// What one traced thread has current.
struct Current {
  std::shared_ptr<Context> context;
  std::shared_ptr<Drawable> draw;
  std::shared_ptr<Drawable> read;

  bool operator==(const Current&) const = default;
};

/// The trace's contexts and drawables, on EGL. All traced threads run on the caller's, which takes over the current
/// context of each in turn.
class Windows {
 public:
  struct Settings {
    int width = 0;  ///< These fix the size of every window; with 0 it follows the trace.
    int height = 0;
    bool debug_contexts = false;
    std::function<void(Context&)> on_new_context;  ///< It is current, and no call of the trace has run in it.
    std::function<void(std::string)> warn;
    bool single_thread = false;  ///< All traced threads share one current context.
    std::optional<int> samples;  ///< In place of what the trace asks for.
  };

  Windows(Display& display, Settings settings) : display_(display), settings_(std::move(settings)) {}
  ~Windows();

  /// Keeps the flushes at the frames where a full replay has them, since softpipe rounds its pixels at each.
  void leave_out_swap() { swap_count_ += current_.draw ? 1 : 0; }
  void enter_thread(std::uint32_t thread) {
    if (thread != thread_ && !settings_.single_thread) switch_to(thread);
  }
  /// For the thread that was entered last.
  void apply(const WindowEvent& event);

  const Current& current() const { return current_; }
  /// Whether the last make-current, on any thread, chose another context than the current one.
  bool is_not_last_chosen() const;
  /// The context that had a window last, on any thread, with that window; empty once either is destroyed.
  Current last_with_window() const;
  /// For a window that had samples in the recording, and has none here.
  void warn_of_lost_samples(std::int64_t samples) const;
  /// Makes the window at least this large, if it is what the context draws to.
  void grow_window(std::int64_t width, std::int64_t height);

  /// What each thread has current, for those who take calls back.
  using Threads = std::unordered_map<std::uint32_t, Current>;
  const Threads& threads() const { return threads_; }
  void set_threads(const Threads& threads);

  /// Runs `work` with something else current.
  void borrow(const Current& other, const std::function<void()>& work);
  /// Every live context that has been current, with the drawable that it last had.
  std::vector<Current> contexts() const;

 private:
  void handle(const window::Nothing&) {}
  void handle(const window::CreateContext& event);
  void handle(const window::DestroyContext& event) { contexts_.erase(event.context); }
  void handle(const window::ShareLists& event);
  void handle(const window::MakeCurrent& event);
  void handle(const window::CreateDrawable& event);
  void handle(const window::DestroyDrawable& event) { drawables_.erase(event.drawable); }
  void handle(const window::Swap&);
  void handle(const window::BindTexImage& event);
  void handle(const window::Unsupported& event);

  struct Known {
    std::shared_ptr<Context> context;
    std::weak_ptr<Drawable> last_drawable;
  };

  Known& context_for(Handle handle);
  std::shared_ptr<Drawable> drawable_for(Handle handle);
  void switch_to(std::uint32_t thread);
  void activate(const Current& wanted);
  void create_egl_context(Context& context);

  Display& display_;
  Settings settings_;
  std::map<Handle, Known> contexts_;
  std::unordered_map<Handle, std::shared_ptr<Drawable>> drawables_;
  Threads threads_;
  std::uint32_t thread_ = 0;
  Current current_;
  std::weak_ptr<Context> last_chosen_;
  std::weak_ptr<Context> last_with_window_;
  std::weak_ptr<Drawable> last_window_;
  int context_count_ = 0;
  unsigned swap_count_ = 0;
};

}  // namespace retrace
