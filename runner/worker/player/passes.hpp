#pragma once

#include <optional>
#include <vector>

#include "player/player.hpp"

namespace retrace {

/// What the trace has used so far. There is no need to read back the rest.
struct UsedOutputs {
  bool window_depth = false;
  bool window_stencil = false;
  bool buffers = false;
  bool images = false;
};

/// Cuts the calls that run into passes. It asks the driver nothing, so all drivers get the same cuts.
class PassCutter {
 public:
  struct Role {
    bool ends_pass_before = false;  ///< It changes, reads or discards the outputs of the renders so far.
    bool ends_pass_after = false;
    /// A framebuffer that the call names, in place of the bound one.
    std::optional<std::uint64_t> framebuffer;
  };

  /// For each call in turn.
  Role role_of(const Step& step);
  const UsedOutputs& used() const { return used_; }

 private:
  enum class Meaning { other, bind_framebuffer, bind_buffers, bind_images, enable, cut };

  static Meaning meaning_of(const std::string& name);
  Role role_of_render(const Step& step);
  bool cuts(const Call& call);

  PerFunction<Meaning> meanings_;
  PerFunction<const Function*> functions_;
  UsedOutputs used_;
  std::uint32_t thread_ = 0;
  std::optional<std::int64_t> bound_framebuffer_;
  bool pass_has_draws_ = false;
};

}  // namespace retrace
