#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "model/per_function.hpp"
#include "model/window_sizes.hpp"

namespace retrace {

/// Follows the contexts and drawables of a trace, and what is drawn into them, to make its WindowHistory.
class WindowSurvey {
 public:
  /// `spec` must outlive it.
  WindowSurvey(const ReplaySpec& spec, WindowRules rules)
      : spec_(spec), history_{rules}, decoder_(rules), sizes_(spec, history_) {}

  /// It must hear the calls in order. Throws an Error for a window that is too large.
  void follow(const Call& call);
  /// Where the trace ends with no swap. It throws likewise.
  void end_last_frame();
  WindowHistory history() const;

 private:
  /// follow() relies on the order.
  enum class Meaning : std::uint8_t {
    other,
    window_system,
    frame_end,
    flush,
    viewport,
    indexed_viewport,
    draw,
    clear,
    blit,
    named_blit,
    blend,
    enable,
    bind,
    deletion,
    push,
    pop,
    new_list,
    end_list,
    draw_buffer,
    read_buffer,
    read,
    integer_query,
    attachment_query,
  };
  enum class Buffer : std::uint8_t { back, front, both };

  /// Numbered things, of which some have been joined into groups.
  class Groups {
   public:
    std::size_t add() { return parents_.emplace_back(parents_.size()); }
    std::size_t group_of(std::size_t member) const;
    void join(std::size_t left, std::size_t right);

   private:
    std::vector<std::size_t> parents_;
  };

  struct Drawable : WindowSizes::Window {
    std::size_t format = 0;
    bool was_current = false;
    bool uses_back = false;
    bool uses_front = false;
    bool is_shown_in_parts = false;
  };
  /// What glPushAttrib saves.
  struct Attributes {
    WindowSizes::Viewport viewport;
    Buffer draw_buffer = Buffer::back;
    bool reads_front = false;
  };
  struct Context : Attributes {
    std::pair<CallNumber, Handle> key;
    Profile profile;
    std::size_t format = 0;
    std::size_t share_group = 0;
    SharedConfig answers = std::make_shared<WindowConfig>();  ///< Of GL's own queries.
    std::int64_t draw_framebuffer = 0;
    std::int64_t read_framebuffer = 0;
    bool only_compiles = false;
    std::vector<std::pair<std::int64_t, Attributes>> attribute_stack;
  };
  struct Current {
    Context* context = nullptr;
    std::shared_ptr<Drawable> draw;
    std::shared_ptr<Drawable> read;

    WindowSizes::Target target() const { return {draw, context->draw_framebuffer != 0}; }
  };

  static Meaning meaning_of(const std::string& name);
  void follow_window_system(const Call& call, Current& current);
  void make_current(const Call& call, const window::MakeCurrent& event, Current& current);
  void swap(const window::Swap& event, const Current& current);
  void follow_state(const Call& call, Meaning meaning, const Current& current);
  void follow_render(const Call& call, Meaning meaning, const Current& current);
  void follow_answer(const Call& call, Meaning meaning, const Current& current);
  void choose_buffers(const Call& call, const Current& current, Buffer draw_buffer, bool reads_front);

  std::size_t add_format(const SharedConfig& config);
  Context& create_context(const Call& call, const window::CreateContext& event);
  Context& context_of(const Call& call, Handle handle, const Profile& if_unknown = {});
  std::shared_ptr<Drawable> drawable_of(Handle handle);

  const ReplaySpec& spec_;
  WindowHistory history_;
  PerFunction<Meaning> meanings_;
  WindowDecoder decoder_;
  WindowSizes sizes_;
  bool starts_frame_ = true;
  bool has_swaps_ = false;
  std::optional<CallNumber> first_test_;  ///< Of depth or stencil.

  /// Contexts and drawables that are current together need one format, here as in the recording.
  Groups formats_;
  std::vector<SharedConfig> configs_;  ///< By member of formats_.
  Groups share_groups_;
  std::deque<Context> all_contexts_;
  std::vector<std::shared_ptr<Drawable>> all_drawables_;
  std::unordered_map<Handle, Context*> contexts_;
  std::unordered_map<Handle, std::shared_ptr<Drawable>> drawables_;
  std::unordered_map<Handle, std::uint32_t> generations_;
  std::map<std::uint32_t, Current> threads_;
};

}  // namespace retrace
