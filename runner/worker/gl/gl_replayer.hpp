#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "gl/handlers.hpp"
#include "gl/limits.hpp"
#include "model/per_function.hpp"

namespace retrace {

/// Runs the calls of one trace on the driver.
class GlReplayer {
 public:
  /// The first two must outlive it.
  GlReplayer(const WindowSystem& system, const ReplayTask& task, WindowHistory history,
             std::function<void(const Context&)> on_new_context);

  /// Calls may come in any order, be left out, or run again, but must all be of one TraceReader.
  /// Throws an Error with the call's number and name where it cannot be replayed.
  void run(const Call& call);
  /// Stands in for a call that a plan leaves out, as far as that call would have made the driver flush.
  void leave_out(const Call& call);

  /// Null for a call that is not of GL itself.
  const Function* function_of(const Call& call);

  window::Swap swap_of(const Call& call) const { return window_decoder_.swap_of(call); }

  Windows& windows() { return shared_.windows; }
  Messages& messages() { return shared_.messages; }
  const Failures& failures() const { return shared_.failures; }
  Mappings& mappings() { return shared_.mappings; }
  /// The context of the thread that made the last call; null if it has none.
  Context* context() const { return shared_.windows.current().context.get(); }

 private:
  /// How the calls of one signature are replayed. It is settled at the first.
  struct Binding {
    enum class Kind : std::uint8_t {
      unsettled,
      gl,
      skipped,
      lacking,
      integer_query,
      window_system,
      copy_memory,
      allocate_memory
    };
    Kind kind = Kind::unsettled;
    const Function* function = nullptr;
    void* entry = nullptr;
    Handler handler = nullptr;
    bool may_grow_window = false;
    std::optional<std::size_t> lack;  ///< The message that says that the driver lacks it.
    ArgumentLimits limits;
    std::optional<std::size_t> dropped_argument;  ///< Set where `function` is a plainer one than was recorded.
  };

  void dispatch(const Call& call);
  void run_gl_call(const Call& call, const Binding& binding);
  void run_fitted(Call call, const Binding& binding);
  void invoke(const Call& call, const Binding& binding);
  Binding settle(const Call& call);
  void* find_entry(const Function& function, const Features& features) const;
  void run_window_system_call(const Call& call);
  void note_missing_font(const Call& call, const window::UseFont& font);
  void compare_samples(const Call& call);
  void copy_memory(const Call& call);
  void allocate_memory(const Call& call);

  const WindowSystem& system_;
  ReplayState shared_;
  WindowDecoder window_decoder_;
  std::unordered_map<Handle, std::weak_ptr<Context>> fence_makers_;  ///< Of EGL fences that no one has waited for.
  Handlers handlers_;
  std::vector<Binding> bindings_;
  PerFunction<const Function*> functions_;
};

}  // namespace retrace
