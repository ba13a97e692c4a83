#include "driver/replay.hpp"
#include "suite/result.hpp"
#include "suite/verdict.hpp"

namespace retrace {
namespace {

std::string describe_score(const Result& result) {
  const char* metric = result.gate.metric == Metric::global ? "global" : "windowed";
  return fmt::format("{} ({}), threshold {}", score_text(result.ssim.value_or(0)), metric, result.gate.threshold);
}

std::string describe_patches(const std::vector<Rect>& regions) {
  constexpr std::size_t kMostShown = 5;
  Strings shown;
  for (const Rect& patch : regions) {
    if (shown.size() == kMostShown) {
      shown.push_back(fmt::format("and {} more", regions.size() - kMostShown));
      break;
    }
    shown.push_back(fmt::format("{}x{} at {},{}", patch.width, patch.height, patch.x, patch.y));
  }
  return join(shown, "; ");
}

/// The first GL errors and shader logs, which often are the reason for a wrong picture.
std::string describe_messages(const std::vector<DriverMessage>& messages) {
  constexpr std::size_t kMostLines = 8;
  Strings lines;
  for (std::size_t i = 0; i < messages.size() && lines.size() <= kMostLines; ++i) {
    for (std::string& line : split(message_line(messages[i]), '\n')) lines.push_back(std::move(line));
  }
  if (lines.size() > kMostLines) {
    lines.resize(kMostLines);
    lines.push_back(fmt::format("and more in {}", kResultFile));
  }
  return join(lines, "\n            ");
}

}  // namespace

std::string describe(const Result& result) {
  std::string text = fmt::format("{}: {}\n", name_of(result.status), result.message);
  const auto line = [&](std::string_view label, const std::string& value) {
    if (!value.empty()) text += fmt::format("  {:<9} {}\n", fmt::format("{}:", label), value);
  };
  const auto file_line = [&](std::string_view label, const char* name) {
    std::error_code ignored;
    if (fs::exists(result.folder / name, ignored)) line(label, result.folder / name);
  };

  for (const TargetResult& target : result.targets) {
    const CallNumber call = target.call.value_or(0);
    line("target",
         fmt::format("call {}: {}{}, in {}", call, name_of(target.status),
                     target.ssim ? ", SSIM " + score_text(*target.ssim) : "", target_folder(result.folder, call)));
  }
  if (!result.targets.empty() && result.call) line("call", std::to_string(*result.call));
  if (result.ssim) line("ssim", describe_score(result));
  line("check", result.local_check);
  line("patches", describe_patches(result.regions));
  line("remote", result.remote);
  for (const std::string& loss : result.lost_remotes) line("before", loss);
  line("renderer", result.driver.renderer);
  line("version", result.driver.version);
  line("api", result.driver.api);
  line("driver", describe_messages(result.messages));
  line(result.base ? "base" : "golden", result.golden);
  file_line("actual", kActualFile);
  file_line("diff", kDiffFile);
  file_line("second", kSecondFile);
  file_line("log", kLogFile);
  for (const char* purpose : {"repeat", "approve", "serve", "bisect"}) {
    if (const auto found = result.commands.find(purpose); found != result.commands.end()) line(purpose, found->second);
  }
  return text;
}

}  // namespace retrace
