#include "compat/mesa/replay_options.hpp"

#include <sstream>

namespace retrace {
namespace {

void apply_eglretrace_options(const Strings& words, const fs::path& trace, const char* source, ReplaySpec& spec) {
  const Strings harmless = {"-b", "--benchmark", "--headless"};
  const bool is_gl = trace.extension() == ".trace";
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string word = words[at] == "--samples" && at + 1 < words.size() ? "--samples=" + words[++at] : words[at];
    const auto samples = word.starts_with("--samples=") ? parse_integer(word.substr(word.find('=') + 1)) : std::nullopt;
    if (is_gl && word == "--singlethread") {
      spec.single_thread = true;
    } else if (is_gl && word == "--snapshot-force-backbuffer") {
      spec.snapshot_window = true;
    } else if (is_gl && samples && *samples >= 0 && *samples <= 64) {
      spec.window_samples = static_cast<int>(*samples);
    } else if (!contains(harmless, word)) {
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
