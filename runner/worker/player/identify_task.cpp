#include "base/json.hpp"
#include "player/worker_tasks.hpp"

namespace retrace {

void run_identify_task(Caller& caller, const Json& request) {
  const auto libraries = request.value("libraries", Libraries());
  Display display(libraries.egl, libraries.gl);
  GlReplayer replayer(display, {});
  const auto open = [&](const Profile& profile) {
    replayer.windows().apply(window::CreateContext{.context = 1, .profile = profile});
    replayer.windows().apply(window::MakeCurrent{.context = 1, .draw = 1, .read = 1});
  };
  try {
    open({});
  } catch (const Error&) {  // Many drivers are ES only.
    open({.es = true, .major = 2});
  }
  caller.finish({{"type", "done"}, {"report", ReplayReport{.driver = facts_of(*replayer.context())}}});
}

}  // namespace retrace
