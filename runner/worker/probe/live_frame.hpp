#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "gl/pixels.hpp"
#include "probe/checkpoint.hpp"
#include "probe/experiments.hpp"
#include "probe/frame_calls.hpp"

namespace retrace {

/// One frame in a live driver, which can be run again and again. The Display must outlive it.
///
/// The first run notes a hash of each render's picture. A second, after the checkpoint has put everything back, must
/// give the same hashes, and so must each plain picture later. From the first difference on, every run starts from a
/// fresh replay instead.
class LiveFrame {
 public:
  /// Stands in for a render. It calls `draw` once, or not at all to leave the render out.
  using Visitor = std::function<void(const FrameRender& render, const std::function<void()>& draw)>;

  LiveFrame(Display& display, FrameRequest request);

  /// Runs the frame from its start through one render. The visitor sees the renders that have a context.
  void run(std::size_t through, const Experiments& experiments, const Visitor& visit);
  /// An attachment just after a render; an empty name means the one that its picture shows.
  Pixels pixels_after(const FrameRender& render, const std::string& attachment, const Experiments& experiments);

  // For visitors.
  Context& context() { return *calls_->replayer().context(); }
  Windows& windows() { return calls_->replayer().windows(); }
  ShaderSources& sources() { return calls_->sources(); }
  ProgramVariants& variants() { return variants_; }
  /// Of the bound draw framebuffer. Throws NotFound.
  RenderTarget target_named(const std::string& attachment);

  const std::vector<Call>& calls() const { return calls_->calls(); }
  const TraceReader& reader() const { return calls_->reader(); }
  const std::vector<FrameRender>& renders() const { return renders_; }
  const FrameBounds& bounds() const { return bounds_; }
  const std::vector<GlMessage>& messages() const { return messages_; }
  bool fast_forwarded() const { return fast_forwarded_; }
  /// Why runs start from a fresh replay; empty while they do not.
  const std::string& fallback_reason() const { return fallback_reason_; }

 private:
  void load();
  void return_to_start();
  void run_calls(std::size_t end);
  void play(std::size_t render_count, const Experiments& experiments, const Visitor& visit);
  void survey();
  void verify();
  std::optional<Pixels> visible_pixels();

  Display& display_;
  const FrameRequest request_;
  const FrameBounds bounds_;
  std::unique_ptr<FrameCalls> calls_;
  std::optional<Checkpoint> checkpoint_;
  ProgramVariants variants_;
  std::size_t position_ = 0;  ///< How many of the frame's calls have run.
  bool is_spent_ = false;     ///< No checkpoint can bring the driver back to the frame's start.
  std::vector<FrameRender> renders_;
  std::vector<GlMessage> messages_;
  bool fast_forwarded_ = false;
  std::string fallback_reason_;
};

}  // namespace retrace
