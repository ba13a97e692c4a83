#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "probe/frame_renders.hpp"
#include "probe/program_variants.hpp"

namespace retrace {

/// A change to some renders, as docs/frame-server-api.md describes it.
struct Experiment {
  enum class Kind { disable, flat, uniform, state, shader };

  Kind kind = Kind::disable;
  std::set<std::size_t> renders;
  std::string name;
  std::vector<double> value;
  GLenum stage = 0;
  std::string source;
  std::uint64_t program = 0;  ///< Whose stage is replaced, by its name in the trace.
};
using Experiments = std::vector<Experiment>;

/// The Error for a question that cannot be understood.
class BadRequest : public Error {
 public:
  explicit BadRequest(std::string cause) : Error({}, std::move(cause)) {}
};

/// Throws BadRequest. `program` is left for the caller, who must ask the frame.
Experiment parse_experiment(const Json& json, std::size_t render_count);

/// The stages of this program that have been edited.
std::map<GLenum, std::string> edited_stages(const Experiments& experiments, std::uint64_t program);

/// Puts the experiments into force for one render, until `restorer` ends. False if the render is to be left out.
bool apply_experiments(const Experiments& experiments, const FrameRender& render, Context& context,
                       ShaderSources& sources, ProgramVariants& variants, Restorer& restorer);

}  // namespace retrace
