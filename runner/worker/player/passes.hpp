#pragma once

#include <optional>
#include <vector>

#include "gl/gl_replayer.hpp"

namespace retrace {

/// What the trace has used so far. There is no need to read back the rest.
struct UsedOutputs {
  bool window_depth = false;
  bool window_stencil = false;
  bool buffers = false;
  bool images = false;
};

/// Cuts the calls that run into renders and passes. It asks the driver nothing, so all drivers get the same cuts.
class PassCutter {
 public:
  struct Role {
    bool ends_pass_before = false;  ///< It changes, reads or discards the outputs of the renders so far.
    bool starts_render = false;
    bool ends_render = false;
    bool ends_pass_after = false;
    Render kind = Render::none;
    /// A framebuffer that the call names, in place of the bound one.
    std::optional<std::uint64_t> framebuffer;
  };

  /// For each call in turn.
  Role role_of(const Call& call);
  const UsedOutputs& used() const { return used_; }

 private:
  enum class Meaning {
    other,
    render,
    begin,
    end,
    new_list,
    end_list,
    bind_framebuffer,
    bind_buffers,
    bind_images,
    enable,
    flush,
    swap,
    cut
  };
  struct Known {
    Meaning meaning = Meaning::other;
    const Function* function = nullptr;
  };

  static Known look_up(const std::string& name);
  Role role_in_list(Meaning meaning);
  Role role_of_render(const Call& call, const Function& function) const;
  bool cuts(const Call& call, Meaning meaning);

  std::vector<std::optional<Known>> known_;
  UsedOutputs used_;
  std::uint32_t thread_ = 0;
  std::optional<std::int64_t> bound_framebuffer_;
  std::int64_t list_mode_ = 0;
  bool has_swapped_ = false;
  bool pass_has_draws_ = false;
};

}  // namespace retrace
