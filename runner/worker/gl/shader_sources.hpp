#pragma once

#include <map>
#include <string>
#include <vector>

#include "gl/gl_replayer.hpp"

namespace retrace {

/// What a program was last linked from. GL forgets that once the shaders are detached.
struct ProgramSource {
  struct Shader {
    GLenum stage = 0;
    std::string text;
  };
  struct Output {
    std::string name;
    GLuint location = 0;
    GLuint index = 0;
  };

  std::vector<Shader> shaders;
  std::vector<Output> outputs;
};

/// Each stage with its bit for glUseProgramStages.
inline constexpr std::pair<GLenum, GLbitfield> kStageBits[] = {
    {GL_VERTEX_SHADER, GL_VERTEX_SHADER_BIT},
    {GL_TESS_CONTROL_SHADER, GL_TESS_CONTROL_SHADER_BIT},
    {GL_TESS_EVALUATION_SHADER, GL_TESS_EVALUATION_SHADER_BIT},
    {GL_GEOMETRY_SHADER, GL_GEOMETRY_SHADER_BIT},
    {GL_FRAGMENT_SHADER, GL_FRAGMENT_SHADER_BIT},
    {GL_COMPUTE_SHADER, GL_COMPUTE_SHADER_BIT}};

/// "vertex", "tess_control", "tess_evaluation", "geometry", "fragment" or "compute".
std::string stage_name(GLenum stage);

struct ActiveProgram;

/// Follows the shader calls of a trace.
class ShaderSources {
 public:
  /// Call it for each call of the trace, after the call ran or was left out.
  void observe(const Call& call, GlReplayer& replayer);

  /// By its name in the trace. Empty for a program that was never linked from source.
  const ProgramSource& of(const Context& context, std::uint64_t program);
  /// What a call that has not run yet would compile or link; nothing for any other call.
  std::optional<ActiveProgram> built_by(const Call& call, const Context& context);

 private:
  struct Program {
    std::vector<std::uint64_t> attached;
    ProgramSource pending;
    ProgramSource linked;
  };
  struct Objects {
    std::map<std::uint64_t, ProgramSource::Shader> shaders;
    std::map<std::uint64_t, Program> programs;
  };
  using Observer = void (*)(Objects&, const Call&);
  static Observer observer_for(const std::string& function);

  std::map<std::weak_ptr<ShareGroup>, Objects, std::owner_less<>> groups_;
  PerFunction<Observer> observers_;
};

/// A real program that the next draw or dispatch runs, with the stages that it provides there.
struct ActiveProgram {
  GLuint real = 0;
  std::uint64_t traced = 0;
  std::vector<ProgramSource::Shader> shaders;
  bool in_pipeline = false;
};

/// The current program, or those of the bound pipeline. None for fixed function.
std::vector<ActiveProgram> active_programs(Context& context, ShaderSources& sources, bool for_dispatch);

}  // namespace retrace
