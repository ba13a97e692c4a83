#include "compat/mesa/replay_options.hpp"

#include <sstream>

#include "driver/formats/apitrace_tools.hpp"

namespace retrace {
namespace {

void apply_eglretrace_options(const Strings& words, const fs::path& trace, const char* source, ReplaySpec& spec) {
  const Strings harmless = {"-b", "--benchmark", "--headless"};
  const bool is_gl = trace.extension() == ".trace";
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string word = words[at] == "--samples" && at + 1 < words.size() ? "--samples=" + words[++at] : words[at];
    if (!contains(harmless, word) && !(is_gl && read_eglretrace_option(word, spec))) {
      throw Unsupported({}, fmt::format("{}: '{}' is unsupported; for a .trace file, retrace honours --singlethread, "
                                        "--samples=N, --snapshot-force-backbuffer, --benchmark and --headless",
                                        source, word));
    }
  }
}

void refuse_angle_trace(const fs::path& trace) {
  if (trace.extension() != ".so" && trace.parent_path().filename() != "angle_trace_tests") return;
  throw Unsupported({}, "ANGLE's traces are unsupported: they are libraries that only angle_trace_tests can run");
}

}  // namespace

ReplaySpec piglit_spec(const fs::path& trace, const ToolSettings& settings, const Strings& replay_arguments) {
  refuse_angle_trace(trace);
  ReplaySpec spec = ReplaySpec::like_eglretrace();
  if (trace.extension().string().starts_with(".trace")) {  // piglit gives them to apitrace's programs alone.
    Strings words;
    std::istringstream options(settings.piglit_setting("options").value_or(""));
    for (std::string word; options >> word;) words.push_back(word);
    apply_eglretrace_options(words, trace, "PIGLIT_REPLAY_OPTIONS", spec);
  }
  apply_eglretrace_options(replay_arguments, trace, "replay_args", spec);
  return spec;
}

}  // namespace retrace
