#pragma once

#include <array>
#include <deque>

#include "model/window_history.hpp"
#include "plan/context.hpp"
#include "plan/rule.hpp"

namespace retrace::plan {

/// Thrown where the analysis cannot tell what a call does. From there on, every call runs.
struct Untrackable {
  std::string reason;
};

/// An upload from the trace's own bytes. A buffer counts as one row of bytes.
struct Upload {
  Position position = 0;
  Cell whole = Cell::everything;
  std::array<std::int32_t, 4> area{};
  std::uint8_t argument = 0;
  bool defines_storage = false;  ///< So it may run although its bytes are dead.
  bool is_packed = false;        ///< Its bytes are the rows of its area, without gaps.
};

/// The last render that was the first of its frame to reach an image, and did not overwrite it.
struct PartialRender {
  Position position = 0;
  const char* obstacle = nullptr;
};

/// Follows a trace call by call, and writes into `flow` what each one reads and writes.
class Tracker {
 public:
  /// `history` must outlive it.
  Tracker(WindowSize first_window, const WindowHistory& history)
      : first_window_(first_window), history_(history), window_decoder_(history.rules) {}

  /// After Untrackable, the call is in the record and must run, and no further call may follow.
  void follow(const Call& call, bool ends_frame);
  /// Whether the last call ended a unit and is not being compiled, so that the record can be cut after it.
  bool is_between_units() const { return !primitive && !(context_ != nullptr && context_->compilation); }
  /// Ends the record within a primitive or a display list.
  void abandon();
  /// The picture after the last call.
  Flow::Root picture(bool of_window);

  // The rest is for the rules.

  bool has_context() const { return context_ != nullptr; }
  Context& context() { return *context_; }
  ShareGroup& shared() { return *context_->shared; }
  /// Whether the call that is being executed comes from a display list, or goes into one.
  bool is_in_list() const { return list_depth > 0 || context_->compilation; }
  /// Applies the rule of a call, also of one that a display list holds.
  void execute(const Call& call);
  bool is_cautious() const { return caution == Caution::full; }
  /// Whether the driver is taken to do no more than GL promises.
  bool goes_by_the_book() const { return caution == Caution::none; }
  void runs_if_cautious() {
    if (is_cautious()) flow.must_run();
  }
  /// The call must run, and the analysis takes it to have worked.
  void must_succeed() {
    flow.must_run();
    flow.rely();
  }
  /// Replaces a piece of the context's state, as far as glPopAttrib cannot bring it back.
  Flow& sets(Cell cell);
  /// The part of a piece of state that is set under the pushes that are open.
  Cell in_scope(Cell cell);

  /// These make an object at the first use of its name. Where 0 stands for none, they give null.
  Ref<Buffer> buffer(std::uint64_t name);
  Ref<Texture> texture(std::uint64_t name);
  Ref<Texture> renderbuffer(std::uint64_t name);
  Ref<Texture> default_texture(std::uint32_t target);
  Ref<Framebuffer> framebuffer(std::uint64_t name);
  Ref<VertexArray> vertex_array(std::uint64_t name);
  Ref<Feedback> feedback(std::uint64_t name);
  Ref<Query> query(std::uint64_t name);
  Ref<Texture> new_texture(Label label);

  /// Null where none is bound. The call then needs that binding, and for pixels the way in which they are stored.
  Buffer* bound_buffer(std::uint32_t target);

  Flow flow;
  Caution caution = Caution::full;  ///< Set before the first call.
  std::deque<Upload> uploads;       ///< Those that are worth a look, unless the plan is cautious.
  std::size_t frame = 1;
  /// For explanations, by the cell of an object.
  std::unordered_map<Cell, PartialRender> partial_renders;
  std::unordered_map<Cell, Shape> drawn_shapes;

  /// From glBegin to glEnd.
  struct Primitive {
    bool has_vertex = false;
    std::vector<Key> row;  ///< What its vertex calls have set.
  };
  std::optional<Primitive> primitive;
  int list_depth = 0;
  std::size_t list_weight = 0;                  ///< Of all display lists.
  std::map<std::uint64_t, Ref<Buffer>> mapped;  ///< By address.
  /// Memory was mapped without the driver's own locking, so anything that waits for the driver may matter.
  bool waits_matter = false;
  bool biases_levels = false;  ///< A bias or a bound was set that moves the level of detail which a shader names.

 private:
  enum class Origin : std::uint8_t { unseen, gl, window_system, memory, other };
  struct Known {
    Origin origin = Origin::unseen;
    FunctionRule meaning;
  };

  /// A record that is not cautious holds more, and is made once for a trace.
  bool is_full() const { return flow.is_full(is_cautious() ? 1 : 3); }
  const Known& known(const Call& call);
  void dispatch(const Call& call);
  /// Whether the call is executed as well.
  bool compile(const GlCall& call);
  void write_mapped_memory(const Call& call);

  void follow_window_system(const Call& call);
  void make_current(const window::MakeCurrent& event, std::uint32_t thread);
  void swap_buffers(const window::Swap& swap);
  void follow_window_history(const Call& call);
  Ref<Context> new_context(Ref<ShareGroup> shared);
  Ref<Context> context_of(Handle handle);
  Ref<Drawable> drawable_of(Handle handle);
  void forget_drawable(Handle handle);

  WindowSize first_window_;
  const WindowHistory& history_;
  std::deque<Known> known_;  ///< By signature.
  std::size_t executed_ = 0;
  bool is_counted_ = false;
  WindowDecoder window_decoder_;
  std::unordered_map<Handle, Ref<Context>> contexts_;
  std::unordered_map<Handle, Ref<Drawable>> drawables_;
  std::unordered_map<Handle, std::uint32_t> generations_;
  std::vector<Cell> shown_;  ///< By the last call, if that was a swap of more than the current framebuffer shows.
  std::unordered_map<std::uint32_t, Ref<Context>> current_;  ///< By thread.
  std::uint32_t thread_ = 0;
  Context* context_ = nullptr;
};

}  // namespace retrace::plan
