#include "player/compile_timer.hpp"

#include <ctime>
#include <utility>

#include "gl/readback.hpp"
#include "plan/gl_facts.hpp"

namespace retrace {

double processor_seconds() {
  timespec time{};
  ::clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

CompileTimer::Meaning CompileTimer::meaning_of(const std::string& name) {
  for (const char* start : {"glCompileShader", "glCreateShaderProgram", "glProgramString", "glSpecializeShader"}) {
    if (name.starts_with(start)) return Meaning::compile;
  }
  if (name.starts_with("glLinkProgram") || name.starts_with("glProgramBinary")) return Meaning::link;
  if (name == "glUseProgram" || name == "glUseProgramObjectARB") return Meaning::use_program;
  if (name == "glEnable" || name == "glDisable") return name == "glEnable" ? Meaning::enable : Meaning::disable;
  if (name.starts_with("glActiveTexture")) return Meaning::choose_unit;
  return name.starts_with("glBindProgramPipeline") ? Meaning::use_pipeline : Meaning::other;
}

/// The driver's threads may still be drawing what came before.
double CompileTimer::when_idle() const {
  if (player_.can_read()) wait_for_drawing(player_.replayer().windows());
  return processor_seconds();
}

void CompileTimer::follow_switches(Meaning meaning, const Call& call) {
  if (meaning == Meaning::choose_unit) unit_ = call[0].integer();
  if (meaning != Meaning::enable && meaning != Meaning::disable) return;
  const std::int64_t name = call[0].integer();
  const Switch named{name, plan::belongs_to_unit(name) ? unit_ : 0};
  meaning == Meaning::enable ? void(switches_.insert(named)) : void(switches_.erase(named));
}

void CompileTimer::before(Step& step) {
  if (!step.is_planned || start_) return;
  const Meaning meaning = meanings_.get(step.call, meaning_of);
  if (meaning == Meaning::use_program || meaning == Meaning::use_pipeline) in_use_ = {meaning, step.call[0].integer()};
  if (meaning == Meaning::link) drawn_with_.erase({Meaning::use_program, step.call[0].integer()});
  follow_switches(meaning, step.call);
  const bool runs_shaders = step.render.kind == Render::draw || step.render.kind == Render::dispatch;
  const bool is_first_draw =
      step.render.starts && runs_shaders &&
      (in_use_.second != 0 ? drawn_with_.insert(in_use_).second : drawn_with_switches_.insert(switches_).second);
  if (is_first_draw || meaning == Meaning::compile || meaning == Meaning::link) start_ = when_idle();
}

void CompileTimer::after(const Step&) {
  if (!start_ || (player_.context() != nullptr && !player_.can_read())) return;
  seconds_ += when_idle() - *start_;
  start_.reset();
}

}  // namespace retrace
