#pragma once

#include <unordered_map>

#include "model/window_system.hpp"
#include "window/window_system.hpp"

namespace retrace {

struct Context;
struct Invocation;

/// The trace's EGLImages. One that was made from its own texture or renderbuffer is made again on the driver. One of
/// other memory, such as a camera's, is made from the snapshot that apitrace adds whenever it is bound to a texture.
class SharedImages {
 public:
  /// `system` must outlive it.
  explicit SharedImages(const WindowSystem& system) : system_(system) {}

  /// `owner` has the source, if that is the trace's own.
  void create(const window::CreateImage& event, Context* owner);
  void destroy(Handle image) { images_.erase(image); }

  /// Replays a glEGLImageTarget function.
  void attach(Invocation& call);
  /// For the first call of a context after attach(). False unless it is the snapshot, which then needs no more.
  bool take_snapshot(Invocation& call);

  /// Older traces do not mark the calls that the recorder added.
  bool has_fake_calls = false;

 private:
  struct SharedImage {
    NativeObject native;  ///< Null until its size is known, or where the driver has no such images.
    bool is_own = false;
    std::int64_t width = 0;
    std::int64_t height = 0;
  };

  void make_blank(Context& context, SharedImage& image) const;
  void upload(Invocation& snapshot, SharedImage& image) const;

  const WindowSystem& system_;
  std::unordered_map<Handle, SharedImage> images_;
  bool can_attach_ = false;
};

}  // namespace retrace
