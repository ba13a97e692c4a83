#pragma once

#include <memory>

#include "model/window_system.hpp"
#include "protocol/devices.hpp"
#include "protocol/tasks.hpp"

namespace retrace {

/// A context or a surface of the driver, destroyed with its last owner. The WindowSystem must outlive it.
using NativeObject = std::shared_ptr<void>;

/// What contexts and surfaces must share to be used together.
struct PixelFormat {
  void* native = nullptr;
  int samples = 0;
  int red_bits = 0;
  int alpha_bits = 0;
  int depth_bits = 0;
  int stencil_bits = 0;
  bool operator==(const PixelFormat&) const = default;
};

/// The driver's way to contexts and surfaces, which needs no screen. Failures are Errors. Its end shuts the driver
/// down.
class WindowSystem {
 public:
  virtual ~WindowSystem() = default;

  /// A GL function of the driver; null where it has none.
  virtual void* find_function(const char* name) const = 0;

  /// One with each buffer that `visual` has, and otherwise as near to it as the driver has.
  virtual PixelFormat choose_format(const Profile& profile, const Visual& visual) const = 0;
  virtual bool has_srgb_surfaces(const PixelFormat& format) const = 0;
  virtual NativeObject create_context(const Profile& profile, const PixelFormat& format, const NativeObject& share_with,
                                      bool debug) const = 0;
  virtual NativeObject create_surface(const PixelFormat& format, int width, int height, bool srgb) const = 0;

  virtual bool has_images() const = 0;
  /// What glEGLImageTargetTexture2DOES takes, from a real object of the context. Null where the driver refuses.
  virtual NativeObject create_image(const NativeObject& context, const ImageSource& source) const = 0;

  /// The surfaces may be null.
  virtual void make_current(const Profile& profile, const NativeObject& context, const NativeObject& draw,
                            const NativeObject& read) const = 0;
  /// A driver may refuse, and then keeps its context current.
  virtual void release_current() const = 0;
  virtual void swap_buffers(const NativeObject& surface) const = 0;
};

/// Loads the driver. A process can do that once only.
std::unique_ptr<WindowSystem> open_window_system(const DriverRequest& request);

/// It loads the driver too.
EglFacts describe_egl(const DriverRequest& request);

}  // namespace retrace
