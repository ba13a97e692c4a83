#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "gl/context.hpp"
#include "model/window_history.hpp"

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
  std::weak_ptr<Context> last_context;

  // What the driver's pbuffers lack.

  std::shared_ptr<Drawable> front;  ///< A surface that stands in for the front buffer, where the trace needs one.
  std::weak_ptr<Drawable> back;     ///< Of such a surface.
  bool is_depth_in_front = false;   ///< The two share one depth and stencil, which move to the one that is drawn to.
  std::vector<std::int16_t> accumulation;
  window::PbufferTexture texture;
  std::array<std::shared_ptr<Drawable>, 6> faces;  ///< Of a cube map, but for the one that is drawn to.
  int face = 0;
};

/// The window itself, also of the surface that is its front buffer.
inline std::shared_ptr<Drawable> back_of(const std::shared_ptr<Drawable>& drawable) {
  const auto back = drawable ? drawable->back.lock() : nullptr;
  return back ? back : drawable;
}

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
  Windows(const WindowSystem& system, const ReplayTask& task, WindowHistory history, Listener listener)
      : system_(system), task_(task), history_(std::move(history)), listener_(std::move(listener)) {}
  ~Windows();

  /// Keeps the flushes at the frames where a full replay has them, since softpipe rounds its pixels at each.
  void leave_out_swap();
  void enter_thread(std::uint32_t thread) {
    if (task_.spec.thread_of(thread) != thread_) switch_to(thread);
  }
  /// Before each call of the trace, also one that is left out: gives the windows the sizes and buffers that it has.
  void reach(const Call& call);
  /// For the thread that was entered last.
  void apply(const WindowEvent& event);

  const Current& current() const { return current_; }
  /// Null for a handle that stands for no live context.
  Context* find_context(Handle handle) {
    return contexts_.contains(handle) ? contexts_[handle].context.get() : nullptr;
  }
  WindowRules rules() const { return history_.rules; }
  /// Before a swap: a context with the buffer that the screen is about to show. It is empty if there is none.
  Current prepare_to_show(const window::Swap& swap);
  /// Whether a window has a surface for its front buffer.
  bool has_front_buffers() const { return !history_.with_front.empty(); }
  /// For a window that had samples in the recording, and has none here.
  void warn_of_lost_samples(std::int64_t samples) const;
  /// Enlarges the window, if by eglretrace's rules this call is one that does.
  void grow_at(CallNumber call);

  /// What each thread has current, for those who take calls back.
  using Threads = std::unordered_map<std::uint32_t, Current>;
  const Threads& threads() const { return threads_; }
  void set_threads(const Threads& threads);

  /// Runs `work` with something else current.
  void borrow(const Current& other, const std::function<void()>& work);
  /// Runs `work` in a context of ours that has GL's initial state, and the objects of the current context. It must
  /// leave that state as it finds it. Both drawables must have surfaces of one format.
  void in_own_context(const Drawable& draw, const Drawable& read, const std::function<void()>& work);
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
  void handle(const window::SizeTold&) {}
  void handle(const window::Swap& event);
  void handle(const window::ChooseFace& event);
  void handle(const window::UseFont&) {}
  void handle(const window::BindTexImage& event);
  void handle(const window::CreateImage&) {}
  void handle(const window::DestroyImage&) {}
  void handle(const window::Unsupported& event);

  struct Known {
    std::shared_ptr<Context> context;
    std::weak_ptr<Drawable> last_drawable;
  };

  Known& context_for(Handle handle, const Profile& if_unknown = {});
  std::shared_ptr<Drawable> drawable_for(Handle handle);
  void switch_to(std::uint32_t thread);
  void activate(const Current& wanted);
  void create_native_context(Context& context);
  void create_surface(Drawable& drawable, const Context& context);
  void make_current_without_window(const Context& context);
  bool needs_every_flush() const;
  void flush() const;
  void make_current(const Current& wanted);
  void blank(const Current& wanted, bool is_new);
  WindowSize final_size(const Drawable& drawable) const;

  // In window_buffers.cpp.
  std::shared_ptr<Drawable> swapped_by(const window::Swap& swap) const;
  Current context_with(const std::shared_ptr<Drawable>& window) const;
  bool has_front(const std::shared_ptr<Drawable>& window);
  std::shared_ptr<Drawable> make_twin(const Drawable& drawable);
  void copy(const Drawable& from, const Drawable& to, GLbitfield mask, std::vector<Rect> parts = {});
  void choose_buffers(const BufferChoice& choice);
  void copy_to_texture(const Drawable& source, GLenum target, const window::PbufferTexture& texture);

  const WindowSystem& system_;
  const ReplayTask& task_;
  const WindowHistory history_;
  const Listener listener_;
  std::unordered_map<Handle, std::uint32_t> generations_;
  std::map<WindowId, WindowSize> sizes_;
  std::map<std::size_t, std::weak_ptr<ShareGroup>> share_groups_;  ///< By their numbers in the history.
  CallNumber call_ = 0;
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
