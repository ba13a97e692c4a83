#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "gl/pixels.hpp"
#include "probe/checkpoint.hpp"
#include "probe/display_lists.hpp"
#include "probe/experiments.hpp"
#include "probe/frame_approach.hpp"

namespace retrace {

/// The frame must run again, and this process cannot bring the driver back to its start. It is no Error, so that
/// nothing on the way takes it for a fault of the frame.
struct NeedsFreshReplay {};

/// One frame in a live driver, which can be run again and again.
///
/// The first run notes a hash of each render's picture. A second, after the checkpoint has put everything back, must
/// give the same hashes, and so must each plain picture later. From the first difference on, every run takes a fresh
/// replay instead: the methods throw NeedsFreshReplay, and another process goes on from notes().
class LiveFrame {
 public:
  /// Stands in for a render. It calls `draw` once, or not at all to leave the render out.
  using Visitor = std::function<void(const FrameRender& render, const std::function<void()>& draw)>;

  /// Replays the trace up to the frame. Both must outlive it.
  LiveFrame(HostLink& host, const Start& start);
  /// Does the first runs, as far as an earlier process has not.
  void open();
  FrameNotes notes() const;

  /// Runs the frame from its start through one render. The visitor sees the renders that have a context.
  void run(std::size_t through, const Experiments& experiments, const Visitor& visit);
  /// An attachment just after a render; an empty name means the one that its picture shows.
  Pixels pixels_after(const FrameRender& render, const std::string& attachment, const Experiments& experiments);
  /// For a question of several runs: keeps what one of them found, so that the next process need not run it again.
  std::string remember(const std::string& key, const std::function<std::string()>& find);

  // For visitors.
  Context& context() { return *player_.context(); }
  Windows& windows() { return player_.replayer().windows(); }
  ShaderSources& sources() { return sources_; }
  ProgramVariants& variants() { return variants_; }
  /// Of the bound draw framebuffer. Throws NotFound.
  RenderTarget target_named(const std::string& attachment);
  /// What the render's display list would run now; nothing if it has none.
  std::optional<std::vector<ListedCall>> list_calls(const FrameRender& render);
  /// Runs one of those calls by itself.
  void play_listed(Call call);

  const std::vector<Call>& calls() const { return calls_; }
  const TraceReader& reader() { return player_.reader(); }
  const std::vector<FrameRender>& renders() const { return findings_.renders; }
  const FrameBounds& bounds() const { return bounds_; }
  const std::vector<DriverMessage>& messages() const { return findings_.messages; }
  bool fast_forwarded() const { return fast_forwarded_; }
  /// Why runs take a fresh replay; empty while they do not.
  const std::string& fallback_reason() const { return findings_.fallback_reason; }

  /// What remember() has kept for the question in hand.
  FrameNotes question_notes;
  /// Hears each call of the frame before the driver does, and may throw to give up.
  std::function<void()> on_call;

 private:
  /// What the first runs found.
  struct Findings {
    bool is_made = false;
    bool is_verified = false;
    std::vector<FrameRender> renders;
    std::vector<DriverMessage> messages;
    std::string fallback_reason;
    RETRACE_FIELDS(is_made, is_verified, renders, messages, fallback_reason)
  };

  void return_to_start();
  void run_calls(std::size_t end);
  void run_to_end();
  void play(std::size_t render_count, const Experiments& experiments, const Visitor& visit);
  void describe_renders();
  void verify();
  std::optional<Pixels> visible_pixels(std::string* trouble = nullptr);

  FrameBounds bounds_;
  Player player_;
  const bool fast_forwarded_;
  CallStore store_;
  std::vector<Call> calls_;  ///< Of the store, up to a crash.
  const bool ends_in_crash_;
  DisplayLists lists_;
  ShaderSources sources_;
  std::optional<Checkpoint> checkpoint_;
  ProgramVariants variants_;
  std::size_t position_ = 0;  ///< How many of the frame's calls have run.
  bool is_spent_ = false;     ///< No checkpoint can bring the driver back to the frame's start.
  Findings findings_;
};

}  // namespace retrace
