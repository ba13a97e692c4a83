#include "suite/trace_needs.hpp"

#include <algorithm>
#include <cstdio>
#include <map>
#include <set>
#include <vector>

#include "model/function.hpp"
#include "model/per_function.hpp"
#include "model/window_system.hpp"
#include "plan/glsl_source.hpp"
#include "trace/reader.hpp"

namespace retrace {
namespace {

/// What the contexts of one API, desktop or ES, were asked for.
struct Usage {
  int version = 0;
  std::set<const Function*> functions;
};

/// The GL version that brought a shader's #version, or 0.
int version_for_shader(std::string_view source, bool es) {
  const std::string start(trim(source).substr(0, 32));
  int glsl = 0;
  if (std::sscanf(start.c_str(), "#version %3d", &glsl) != 1) return 0;
  const std::map<int, int> of_es = {{100, 20}, {300, 30}, {310, 31}, {320, 32}};
  const std::map<int, int> of_desktop = {{110, 20}, {120, 20}, {130, 30}, {140, 31}, {150, 32}, {330, 33}, {400, 40},
                                         {410, 41}, {420, 42}, {430, 43}, {440, 44}, {450, 45}, {460, 46}};
  const std::map<int, int>& versions = es ? of_es : of_desktop;
  return versions.contains(glsl) ? versions.at(glsl) : 0;
}

/// Adds those of "#extension NAME : require". One inside an #if may have a way around it.
void add_required_extensions(std::string_view source, std::set<std::string>& extensions) {
  const plan::Words words = plan::words_of(source);
  int conditions = 0;
  for (std::size_t index = 0; index + 1 < words.size(); ++index) {
    if (words[index] != "#") continue;
    const std::string_view directive = words[index + 1];
    conditions += plan::conditions_opened_by(directive);
    if (directive == "extension" && conditions == 0 && index + 4 < words.size() && words[index + 4] == "require")
      extensions.emplace(words[index + 2]);
  }
}

/// Of a function under any of its names.
struct Providers {
  int version = 0;  ///< The first of the API that has it, or 0.
  std::set<std::string> extensions;
};

Providers providers_of(const Function& used, bool es) {
  Providers found;
  for (const Function& function : all_functions()) {
    if (&function.canonical() != &used.canonical()) continue;
    for (const std::string& name : split(function.providers, ' ')) {
      if (!contains(name, "VERSION_")) {
        found.extensions.insert(name);
      } else if (contains(name, "_ES_") == es) {
        const int version = (name[name.size() - 3] - '0') * 10 + (name.back() - '0');
        found.version = found.version == 0 ? version : std::min(found.version, version);
      }
    }
  }
  found.extensions.erase("");
  return found;
}

/// Returns the version, and adds the extensions.
int settle(const Usage& usage, bool es, std::set<std::string>& extensions) {
  int version = usage.version;
  std::vector<Providers> by_extension;
  for (const Function* function : usage.functions) {
    Providers providers = providers_of(*function, es);
    if (providers.extensions.empty()) version = std::max(version, providers.version);
    // Drivers with GL 4 go on listing the ARB extensions that became part of it, but not always older ones.
    if (providers.version >= 40) {
      std::erase_if(providers.extensions, [](const std::string& name) { return !name.starts_with("GL_ARB_"); });
    }
    if (providers.extensions.size() == 1 && (providers.version == 0 || providers.version >= 40))
      by_extension.push_back(providers);
  }
  for (const Providers& providers : by_extension) {
    if (providers.version == 0 || providers.version > version) extensions.insert(*providers.extensions.begin());
  }
  return version;
}

}  // namespace

Requirements needs_of_trace(const fs::path& trace) {
  Usage desktop;
  Usage embedded;
  std::map<Handle, Usage*> of_context;
  std::map<std::uint32_t, Usage*> of_thread;
  std::set<std::string> extensions;
  WindowDecoder windows;
  PerFunction<std::pair<const Function*, bool>> kinds;
  TraceReader reader(trace);
  while (const Call* call = reader.next()) {
    const auto [function, is_window_call] = kinds.get(
        *call, [](const std::string& name) { return std::pair(find_function(name), is_window_system_function(name)); });
    if (is_window_call) {
      const WindowEvent event = windows.decode(*call);
      if (const auto* made = std::get_if<window::CreateContext>(&event)) {
        Usage& usage = *(of_context[made->context] = made->profile.es ? &embedded : &desktop);
        const int asked = made->profile.major * 10 + made->profile.minor;
        // Programs ask for 3.0 and use 2.1, and layers such as gl4es give them a context all the same.
        usage.version = std::max(usage.version, made->profile.es || asked >= 32 ? asked : 10);
      }
      if (const auto* current = std::get_if<window::MakeCurrent>(&event))
        of_thread[call->thread] = of_context[current->context];
    } else if (Usage* usage = of_thread[call->thread]; usage != nullptr && function != nullptr && !call->fake) {
      if (function->treatment == Treatment::replay) usage->functions.insert(function);
      if (!call->name().starts_with("glShaderSource")) continue;
      std::string source;
      for (const Value& piece : (*call)[2].items()) source += piece.bytes();
      usage->version = std::max(usage->version, version_for_shader(source, usage == &embedded));
      add_required_extensions(source, extensions);
    }
  }
  Requirements needs{settle(desktop, false, extensions), settle(embedded, true, extensions)};
  needs.extensions.assign(extensions.begin(), extensions.end());
  return needs;
}

}  // namespace retrace
