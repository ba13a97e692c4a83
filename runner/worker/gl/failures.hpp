#pragma once

#include <map>
#include <set>
#include <vector>

#include "gl/messages.hpp"
#include "model/per_function.hpp"

namespace retrace {

/// Finds the calls that did their work in the recording and not in this replay. An application's own errors are none.
/// Messages go by their index in Messages::all().
class Failures {
 public:
  struct Failure {
    std::size_t message;
    CallNumber call;
  };

  /// It notes nothing unless `is_wanted`.
  explicit Failures(bool is_wanted) : is_wanted_(is_wanted) {}
  bool is_wanted() const { return is_wanted_; }
  std::vector<Failure> all() const;

  void add(std::size_t message, const Call& call) {
    if (is_wanted_) all_.push_back({message, call.number});
  }
  /// The same, unless the application's next glGetError shows that the recording refused the call too.
  void add_unless_it_failed_then(std::size_t message, const Call& call, const Context& context) {
    if (is_wanted_) contexts_[context.number].presumed.push_back({message, call.number});
  }
  /// A shader did not compile or a program did not link. That is a failure of each render that needs it.
  void add_broken(const Context& context, ObjectClass object_class, std::uint64_t traced, std::size_t message);
  /// A framebuffer is incomplete that was complete. That is a failure of each render which is refused for it.
  void add_incomplete_framebuffer(const Context& context, std::size_t message) {
    contexts_[context.number].incomplete = message;
  }

  /// Before and after each GL call of the trace, also one that is not run.
  void before(const Call& call, const Function& function, const Context& context);
  void after(const Call& call, const Function& function, const Context& context, const Messages& messages);

 private:
  enum class Meaning { other, render, use, use_stages, create, attach, detach, build, ask_status, ask_error };
  struct Built {
    std::set<std::size_t> logs;  ///< Empty unless it is broken.
    bool failed_in_recording = false;
    std::set<std::uint64_t> shaders;
  };
  struct OfContext {
    std::uint64_t program = 0;
    std::optional<std::size_t> incomplete;
    std::vector<Failure> unconfirmed;  ///< Errors since the application last asked for its own.
    std::vector<Failure> presumed;     ///< The same, but these count if it never asks.
  };

  Built& built(const Context& context, ObjectClass object_class, std::uint64_t traced) {
    return built_[{context.group.get(), context.group->settle(object_class, traced), traced}];
  }
  static Meaning meaning_of(const Function& function);
  void use(const Call& call, const Context& context, std::uint64_t program);

  bool is_wanted_;
  PerFunction<Meaning> meanings_;
  std::vector<Failure> all_;
  std::map<std::tuple<const ShareGroup*, ObjectClass, std::uint64_t>, Built> built_;
  std::map<int, OfContext> contexts_;
};

}  // namespace retrace
