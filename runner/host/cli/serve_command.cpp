#include <cstdio>
#include <memory>
#include <utility>

#include "cli/commands.hpp"
#include "cli/debug_options.hpp"
#include "debugger/frame_server.hpp"
#include "report/text.hpp"

namespace retrace {
namespace {

struct ServeOptions {
  DebugOptions debug;
  std::string backend;
  std::uint16_t port = 0;
  bool full_replay = false;
  Strings ir_variables;
};

int serve(const ServeOptions& options) {
  // The server finds its frame by itself, also one that the trace does not end.
  DebugOptions whole_trace = options.debug;
  const std::optional<std::uint64_t> frame = std::exchange(whole_trace.frame, std::nullopt);
  if (frame && whole_trace.call) fail("give --call or --frame, not both");
  const DebugJob chosen = whole_trace.job(options.backend);
  FrameSettings settings{.trace_name = chosen.row ? chosen.row->trace.file.filename() : options.debug.file.filename(),
                         .task = chosen.task,
                         .driver = chosen.driver,
                         .timeout = chosen.timeout,
                         .ir_environment = parse_variables("--ir-env", options.ir_variables)};
  settings.task.fast_forward = !options.full_replay;
  settings.task.calls.clear();
  settings.choice.frame = frame;
  if (!frame) settings.choice.call = chosen.task.spec.target_call;
  if (chosen.row) settings.targets = split_by_target(*chosen.row);

  FrameSession session(settings);
  try {
    session.describe();
  } catch (const Refusal& refusal) {
    // After a crash or a hang, other frames may still be worth a look.
    fmt::print(stderr, "retrace: {}\n", printable(refusal.what()));
    if (refusal.kind() != "crash" && refusal.kind() != "timeout") {
      return refusal.kind() == "not_found" ? kExitUnusable : kExitFailed;
    }
  }
  serve_frame(session, options.port, [](const std::string& address) {
    fmt::print("{}\n", address);
    std::fflush(stdout);
  });
  return kExitPassed;
}

}  // namespace

Command serve_command() {
  const auto options = std::make_shared<ServeOptions>();
  Command command{.name = "serve",
                  .summary = "Keep one frame alive, and show its draws in a browser",
                  .examples = {"retrace serve game.trace --call 8335",
                               "retrace serve cases.yaml --case menu --backend DirectVulkan"},
                  .run = [options] { return serve(*options); }};
  add_debug_options(command, options->debug);
  command.option("--backend", "BACKEND", options->backend, "The backend (default: the case's first, or DirectGLES)");
  command.option("--port", "P", options->port, "The port on 127.0.0.1 (default: a free one)");
  command.flag("--full-replay", options->full_replay,
               "Run every call before the frame, also those that cannot reach it");
  command.option("--ir-env", "NAME=VALUE", options->ir_variables,
                 "A variable that makes the driver print its IR, such as INTEL_DEBUG=vs,fs; may be repeated");
  return command;
}

}  // namespace retrace
