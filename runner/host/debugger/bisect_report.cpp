#include "debugger/bisect_report.hpp"

#include <map>

#include "base/files.hpp"
#include "base/json.hpp"
#include "driver/replay.hpp"
#include "image/compare.hpp"
#include "image/png.hpp"
#include "report/text.hpp"

namespace retrace {
namespace {

constexpr const char* kShaderStages[] = {"vertex",   "tess_control", "tess_evaluation",
                                         "geometry", "fragment",     "compute"};

bool is_buffer(const OutputDifference& difference) {
  return difference.values.good.facts.kind == RenderOutput::Kind::buffer;
}

bool has_both_pictures(const OutputDifference& difference) {
  return !difference.bad.empty() && difference.good.width == difference.bad.width &&
         difference.good.height == difference.bad.height;
}

/// File names by purpose: "good", "bad" and "diff", where there is such a file.
std::vector<std::pair<std::string, std::string>> files_of(const OutputDifference& difference) {
  if (is_buffer(difference)) return {{"good", "good.bin"}, {"bad", "bad.bin"}};
  std::vector<std::pair<std::string, std::string>> files = {{"good", "good.png"}};
  if (!difference.bad.empty()) files.emplace_back("bad", "bad.png");
  if (has_both_pictures(difference)) files.emplace_back("diff", "diff.png");
  return files;
}

void write_difference(const fs::path& folder, const OutputDifference& difference, const Gate& gate) {
  if (is_buffer(difference)) {
    const auto write = [&](const char* name, const OutputValues& values) {
      write_file(folder / name, {reinterpret_cast<const char*>(values.bytes.data()), values.bytes.size()});
    };
    write("good.bin", difference.values.good);
    return write("bad.bin", difference.values.bad);
  }
  write_png(folder / "good.png", difference.good);
  if (!difference.bad.empty()) write_png(folder / "bad.png", difference.bad);
  if (!has_both_pictures(difference)) return;
  write_png(folder / "diff.png", diff_picture(difference.good, difference.bad, {.local_check = gate.local_check},
                                              {.regions = difference.patches}));
}

std::string patches_text(const std::vector<Rect>& patches) {
  constexpr std::size_t kShown = 4;
  Strings parts;
  for (const Rect& patch : patches) {
    if (parts.size() < kShown) parts.push_back(fmt::format("{},{},{},{}", patch.x, patch.y, patch.width, patch.height));
  }
  return join(parts, " and ") + (patches.size() > kShown ? fmt::format(" and {} more", patches.size() - kShown) : "");
}

std::string side_text(const Driver& driver, const DriverFacts& facts) {
  Strings parts = {driver.lane == kMonolith ? driver.backend : driver.backend + "." + driver.lane};
  if (!driver.egl_library.empty()) parts.push_back(driver.egl_library);
  if (!facts.renderer.empty()) parts.insert(parts.end(), {facts.renderer, facts.api});
  return join(parts, ", ");
}

Json side_json(const Driver& driver, const DriverFacts& facts) {
  return {{"backend", driver.backend},
          {"lane", driver.lane},
          {"library", driver.egl_library},
          {"renderer", facts.renderer},
          {"api", facts.api}};
}

Strings unread_lines(const Bisection& found) {
  Strings lines;
  for (const auto& [why, output] : found.unread) lines.push_back(fmt::format("{} was not compared: {}", output, why));
  return lines;
}

std::string headline_of(const BisectJob& job, const Bisection& found) {
  if (found.render) {
    return fmt::format("The first render that differs is call {} ({}), render {} of frame {}.", found.render->call,
                       found.render->function, found.render->index, found.render->frame);
  }
  if (found.outcome == Bisection::Outcome::unsteady) {
    return fmt::format(
        "The output differs after calls {} to {}, but after none of those renders when they run again: the fault comes "
        "and goes, or lies in a call that is no render.",
        found.pass.first, found.pass.last);
  }
  if (found.outcome != Bisection::Outcome::same) return fmt::format("The search stopped: {}", found.message);
  return fmt::format("No difference{} in {}{}.", job.strictness.exact ? "" : " beyond noise",
                     count_of(found.renders, "render"), found.all_renders ? "" : " that can reach the picture");
}

}  // namespace

void BisectReport::write_files() const {
  std::error_code ignored;
  for (const char* name : {"good.png", "bad.png", "diff.png", "good.bin", "bad.bin"})
    fs::remove(folder / name, ignored);
  for (const char* stage : kShaderStages) fs::remove(folder / fmt::format("{}.glsl", stage), ignored);
  if (found.difference) write_difference(folder, *found.difference, job.strictness.gate);
  std::map<std::string, std::string> sources;  // Desktop GL links a stage from several shaders.
  for (const ShaderText& shader : found.render ? found.render->shaders : std::vector<ShaderText>())
    sources[shader.stage] += (sources[shader.stage].empty() ? "" : "\n") + shader.source;
  for (const auto& [stage, source] : sources) write_file(folder / (stage + ".glsl"), source);
  write_file(folder / "bisect.json", json_text(json()) + "\n");
}

Json BisectReport::json() const {
  constexpr const char* kStatuses[] = {"same", "differs", "unsteady", "crash", "timeout", "error"};
  Json all = {{"format_version", 1},
              {"status", kStatuses[static_cast<int>(found.outcome)]},
              {"message", headline_of(job, found)},
              {"good", side_json(job.good, found.good)},
              {"bad", side_json(job.bad, found.bad)},
              {"fast_forwarded", found.fast_forwarded},
              {"all_renders", found.all_renders},
              {"renders", found.renders},
              {"unread", unread_lines(found)}};
  if (found.render) {
    all.update(Json(*found.render));
    all.update({{"hides_from_reads", found.hides_from_reads}, {"serve", serve_line}});
  }
  if (const auto& difference = found.difference) {
    all.update({{"pass", found.pass},
                {"output", difference->values.good.facts.name},
                {"note", difference->note},
                {"regions", is_buffer(*difference) ? std::vector<Rect>() : difference->patches}});
    for (const auto& [purpose, name] : files_of(*difference)) all["files"][purpose] = folder / name;
  }
  return all;
}

std::string BisectReport::text() const {
  std::string lines = printable(headline_of(job, found)) + "\n";
  const auto add = [&](std::string_view title, const std::string& value) {
    if (!value.empty()) lines += fmt::format("  {:<10}{}\n", title, printable(value));
  };
  if (found.render) {
    add("call", found.render->summary);
    add("markers", join(found.render->groups, " > "));
  }
  if (const auto& difference = found.difference) {
    add("output", difference->values.good.facts.name);
    if (!is_buffer(*difference)) add("patch", patches_text(difference->patches));
    add("note", difference->note);
  }
  if (found.hides_from_reads)
    add("note", "reading the output after each render hides it: suspect state that the driver carries between draws");
  if (found.outcome == Bisection::Outcome::same && found.saw_noise && !job.strictness.exact &&
      found.good.renderer == found.bad.renderer) {
    add("note", "outputs differed slightly although both sides name one renderer; --exact finds the first");
  }
  for (const std::string& line : unread_lines(found)) add("unread", line);
  add("good", side_text(job.good, found.good));
  add("bad", side_text(job.bad, found.bad));
  if (const auto& difference = found.difference) {
    Strings files;
    for (const auto& [purpose, name] : files_of(*difference)) files.push_back(folder / name);
    add(is_buffer(*difference) ? "buffers" : "pictures", join(files, " "));
  }
  if (!found.render) return lines;
  Strings shaders;
  for (const ShaderText& shader : found.render->shaders) {
    if (const std::string file = folder / (shader.stage + ".glsl"); !contains(shaders, file)) shaders.push_back(file);
  }
  add("shaders", shaders.empty() ? "none" : join(shaders, " "));
  for (const DriverMessage& message : found.render->messages) add("bad only", message_line(message));
  add("serve", serve_line);
  return lines;
}

}  // namespace retrace
