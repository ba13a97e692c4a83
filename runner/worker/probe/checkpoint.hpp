#pragma once

#include <map>
#include <set>
#include <tuple>
#include <vector>

#include "player/player.hpp"
#include "probe/saved_state.hpp"

namespace retrace {

/// Watches the calls of a frame so that they can be taken back. Each thing is saved just before the frame first changes
/// it, so the cost follows the frame and not the size of the application. The replayer must outlive it.
class Checkpoint : public Observer {
 public:
  explicit Checkpoint(GlReplayer& replayer);

  /// Saves what the call is about to change. It must come before any change of our own around the call.
  void prepare(const Call& call);
  /// Prepares, and skips a call that deletes something which was there before the frame.
  void before(Step& step) override;
  void after(const Step& step) override;
  /// The frame has run to its end, so there is nothing more to save.
  void mark_complete() { complete_ = true; }
  void rewind();

  /// Throws an Error if the driver has crashed in the work of a checkpoint.
  static OptionalWork work() { return OptionalWork("save and restore the frame's state"); }
  /// Whether these calls give what they would without a checkpoint around them.
  static bool leaves_unchanged(const std::vector<Call>& frame);
  /// Why they cannot be taken back at all; empty if they can.
  static std::string obstacle_in(std::span<const Call> frame, const Windows& windows);

 private:
  enum class StateKind {
    context,
    capability,
    vertex_array,
    framebuffer,
    program,
    pipeline,
    sampler,
    texture_parameters,
    texture_images,
    buffer,
    renderbuffer,
    window
  };
  struct Saved {
    Current where;
    PutBack put_back;
  };
  struct Object {
    Current where;
    ObjectClass object_class;
    std::uint64_t traced;
    std::uint64_t real;
  };

  void save(StateKind kind, std::uint64_t name, const std::function<PutBack()>& saver);
  void save_object(StateKind kind, GLuint real);
  void prepare_render(const Call& call, const Function& function);
  void prepare_other(const Call& call, const Function& function);
  bool is_new(ObjectClass object_class, std::uint64_t real) const;
  void delete_only_new(const Call& call, const Function& function, ObjectClass declared);

  GlReplayer& replayer_;
  const Windows::Threads threads_;
  bool complete_ = false;
  std::set<std::tuple<const void*, StateKind, std::uint64_t>> known_;
  std::vector<Saved> saved_;
  std::vector<Object> created_;  ///< In this run.
  std::vector<Object> spared_;   ///< Deleted by this run, as far as the trace knows.
};

}  // namespace retrace
