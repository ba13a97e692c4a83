#include "layer/faults.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

namespace fault_layer {
namespace {

using Faults = std::map<std::string, std::string, std::less<>>;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

Faults read_faults() {
  const std::string known =
      " drop tint error crash exit hang renumber strict_flush once unset mute_debug renderer flood calls ignore_modes "
      "fatal swallow tint_texture stale edit junk lack crash_in mobilegl backend no_server_log log tint_from show "
      "stub slow yield slow_link ballast timer refuse_clear ";
  Faults faults;
  std::istringstream list(variable("RETRACE_FAULT"));
  for (std::string item; std::getline(list, item, ',');) {
    const std::string name = item.substr(0, item.find(':'));
    if (known.find(" " + name + " ") == std::string::npos) {
      std::fprintf(stderr, "fault layer: there is no fault '%s'\n", name.c_str());
      std::abort();
    }
    faults[name] = item.substr(std::min(item.size(), name.size() + 1));
  }
  if (const auto marker = faults.find("once"); marker != faults.end()) {
    if (std::filesystem::exists(marker->second)) return {};
    std::ofstream(marker->second) << "The faults were applied.\n";
  }
  if (variable("MOBILEGL_COHERENT_AS_FLUSH") == "1") faults.erase("strict_flush");
  return faults;
}

void stand_in_for_mobilegl(const std::string& backend) {
  if (backend == "DirectVulkan") {
    ::setenv("GALLIUM_DRIVER", "zink", 1);
    ::setenv("LIBGL_ALWAYS_SOFTWARE", "1", 1);
  }
  write_mobilegl_log("Active backend type set to " + backend);
  write_mobilegl_log("stand-in: backend " + backend);
  for (const char* name : {"MOBILEGL_COHERENT_AS_FLUSH", "MOBILEGL_ESPRYT_AVOID_EXPLICIT_LOD_BIAS"}) {
    if (variable(name) == "1") write_mobilegl_log(std::string("stand-in: ") + name);
  }
  if (const auto file = fault("fatal")) write_mobilegl_log("MGPipe: Fatal{StandIn}", *file);
  if (const auto log = fault("log"))
    write_mobilegl_log(log->substr(log->find('=') + 1), log->substr(0, log->find('=')));
  if (fault("ignore_modes")) return;

  if (variable("MOBILEGL_PIPE_VERIFY") == "1") write_mobilegl_log("MGPipe: verify armed");
  const std::string transport = variable("MOBILEGL_TRANSPORT");
  if (transport.empty()) return;
  const std::string client = "mobilegl.client.log";
  write_mobilegl_log("MOBILEGL_TRANSPORT=" + transport + " - the MGPipe record stream is on", client);
  if (transport == "spawn" && variable("MOBILEGL_IPC_SERVER_PATH").ends_with("libMobileGLServer.so")) {
    write_mobilegl_log("spawn ARMED - the server role runs in pid " + std::to_string(::getpid()), client);
  }
  if (!fault("no_server_log")) write_mobilegl_log("stand-in: the server role", "mobilegl.server.log");
}

}  // namespace

std::optional<std::string> fault(std::string_view name) {
  static const Faults faults = read_faults();
  const auto found = faults.find(name);
  return found == faults.end() ? std::nullopt : std::optional(found->second);
}

std::string mobilegl_backend() {
  const std::string asked = fault("backend").value_or(variable("MOBILEGL_BACKEND_TYPE"));
  return asked.empty() && fault("mobilegl") ? "DirectGLES" : asked;
}

void write_mobilegl_log(const std::string& line, const std::string& file) {
  std::filesystem::path log = variable("MOBILEGL_LOG_FILE_PATH");
  if (log.empty()) return;
  std::ofstream(file.empty() ? log : log.replace_filename(file), std::ios::app) << line << '\n';
}

void crash(int signal) {
  const rlimit no_core{};
  ::setrlimit(RLIMIT_CORE, &no_core);
  std::raise(signal);
  std::abort();
}

void prepare_process() {
  if (fault("crash_in") == "exit") std::atexit([] { crash(SIGSEGV); });
  if (const std::string backend = mobilegl_backend(); !backend.empty()) stand_in_for_mobilegl(backend);
  if (const auto name = fault("show")) {
    std::printf("%s is %s\n", name->c_str(), variable(name->c_str()).empty() ? "not set" : "set");
  }
  if (const auto name = fault("unset")) ::unsetenv(name->c_str());
  if (const auto megabytes = fault("flood")) {
    const std::string padding(1000, '.');
    for (int line = 0; line < std::stoi(*megabytes) * 1000; ++line) std::printf("%d%s\n", line, padding.c_str());
    std::puts("fault layer: the flood is over");
    std::fflush(stdout);
  }
}

}  // namespace fault_layer
