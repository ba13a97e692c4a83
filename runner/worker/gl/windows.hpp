#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>

#include "gl/context.hpp"
#include "model/window_sizes.hpp"

namespace retrace {

/// A window or a pbuffer of the trace. The driver's surface is made when a context first draws to it, as large as the
/// window will ever be: some layers lose all their objects with a surface. The window is its lower left part.
struct Drawable {
  WindowId id;
  bool srgb = false;
  int width = 0;
  int height = 0;
  int asked_samples = 0;  ///< By its own configuration, which counts for a context that has none.
  bool is_blank = true;
  PixelFormat format;
  NativeObject surface;
};

/// What one traced thread has current.
struct Current {
  std::shared_ptr<Context> context;
  std::shared_ptr<Drawable> draw;
  std::shared_ptr<Drawable> read;

  bool operator==(const Current&) const = default;
};

/// The trace's contexts and drawables. All traced threads run on the caller's, which takes over the current
/// context of each in turn.
class Windows {
 public:
  struct Listener {
    std::function<void(Context&)> on_new_context;  ///< It is current, and no call of the trace has run in it.
    std::function<void(std::string)> warn;
  };

  /// The first two must outlive it.
  Windows(const WindowSystem& system, const ReplayTask& task, WindowGrowths growths, Listener listener)
      : system_(system), task_(task), growths_(std::move(growths)), listener_(std::move(listener)) {}
  ~Windows();

  /// Keeps the flushes at the frames where a full replay has them, since softpipe rounds its pixels at each.
  void leave_out_swap() { swap_count_ += current_.draw ? 1 : 0; }
  void enter_thread(std::uint32_t thread) {
    if (thread != thread_ && !task_.spec.single_thread) switch_to(thread);
  }
  /// For the thread that was entered last.
  void apply(const WindowEvent& event);

  const Current& current() const { return current_; }
  /// The context that had a window last, on any thread, with that window; empty once either is destroyed.
  Current last_with_window() const;
  /// For a window that had samples in the recording, and has none here.
  void warn_of_lost_samples(std::int64_t samples) const;
  /// Enlarges the window, if this call is one that does.
  void grow_at(CallNumber call);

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
  void handle(const window::DestroyDrawable& event);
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
  void create_native_context(Context& context);
  void create_surface(Drawable& drawable, const Context& context);
  void make_current_without_window(const Context& context);
  std::pair<int, int> final_size(const Drawable& drawable) const;

  const WindowSystem& system_;
  const ReplayTask& task_;
  const WindowGrowths growths_;
  const Listener listener_;
  std::unordered_map<Handle, std::uint32_t> generations_;
  Drawable spare_;  ///< For a driver that makes no context current without a surface. The first window takes it over.
  std::map<Handle, Known> contexts_;
  std::unordered_map<Handle, std::shared_ptr<Drawable>> drawables_;
  Threads threads_;
  std::uint32_t thread_ = 0;
  Current current_;
  std::weak_ptr<Context> last_with_window_;
  std::weak_ptr<Drawable> last_window_;
  int context_count_ = 0;
  unsigned swap_count_ = 0;
};

}  // namespace retrace
