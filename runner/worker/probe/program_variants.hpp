#pragma once

#include <map>
#include <string>

#include "gl/restorer.hpp"
#include "gl/shader_sources.hpp"

namespace retrace {

/// Copies of the application's programs with other sources. They live as long as the contexts that they were made in.
class ProgramVariants {
 public:
  /// Makes the next render use `program` with these stages replaced, and with the original's uniforms and bindings,
  /// until `restorer` ends. Returns the real program. Throws an Error with the driver's log if it does not build.
  GLuint use(Context& context, const ActiveProgram& program, const ProgramSource& source,
             const std::map<GLenum, std::string>& replaced, Restorer& restorer);

 private:
  std::map<std::tuple<const ShareGroup*, std::uint64_t, std::string>, GLuint> built_;
};

/// A fragment shader that writes magenta, in the language of the program's own shaders.
std::string flat_fragment_shader(const ActiveProgram& program);

}  // namespace retrace
