#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "gl/handlers.hpp"

namespace retrace {

/// Runs the calls of one trace on the driver. The Display must outlive it.
class GlReplayer {
 public:
  struct Settings {
    int width = 0;  ///< These fix the size of every window; with 0 it follows the trace.
    int height = 0;
    bool coherent_as_flush = false;
    bool check_every_call = false;
    std::function<void(const Context&)> on_new_context;
    bool single_thread = false;         ///< All traced threads share one current context.
    std::optional<int> window_samples;  ///< In place of what the trace asks for.
  };

  GlReplayer(Display& display, Settings settings);

  /// Calls may come in any order, be left out, or run again, but must all be of one TraceReader.
  /// Throws an Error with the call's number and name where it cannot be replayed.
  void run(const Call& call);
  /// The same for a call of a plan. False if the plan relies on it, and the driver has refused it.
  [[nodiscard]] bool run_planned(const Call& call, bool is_relied_on);

  /// Stands in for a call that a plan leaves out, as far as that call would have made the driver flush.
  void leave_out(const Call& call);

  /// Null for a call that is not of GL itself.
  const Function* function_of(const Call& call);

  Windows& windows() { return shared_.windows; }
  Messages& messages() { return shared_.messages; }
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
      integer_query,
      window_system,
      copy_memory,
      allocate_memory
    };
    Kind kind = Kind::unsettled;
    const Function* function = nullptr;
    void* entry = nullptr;
    Handler handler = nullptr;
    bool leaves_immediate_data = false;
  };

  Windows::Settings window_settings();
  void dispatch(const Call& call);
  Binding settle(const Call& call);
  void* find_entry(const Function& function, const Features& features) const;
  void run_window_system_call(const Call& call);
  void compare_samples(const Call& call);
  void flush_immediate_data();
  bool has_dropped_pixels(const Call& call) const;
  void copy_memory(const Call& call);
  void allocate_memory(const Call& call);

  Display& display_;
  Settings settings_;
  Surroundings shared_;
  WindowDecoder window_decoder_;
  std::unordered_map<Handle, std::weak_ptr<Context>> fence_makers_;  ///< Of EGL fences that no one has waited for.
  Handlers handlers_;
  std::vector<Binding> bindings_;
  std::vector<std::optional<const Function*>> functions_;
  bool has_immediate_data_ = false;
};

}  // namespace retrace
