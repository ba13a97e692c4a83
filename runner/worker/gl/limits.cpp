#include "gl/limits.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "base/text.hpp"

namespace retrace {

struct DriverLimit {
  const char* name = nullptr;
  GLint value = 0;  ///< 0 where it does not apply, or the driver does not tell.
};

/// What becomes of a call whose argument is past the limit.
enum class LimitRemedy {
  none,
  fewer_samples,
  leave_out,  ///< It matters only together with another call, which has no remedy.
  fewer_buffers,
};

struct LimitRule {
  std::string_view functions;   ///< Shell patterns, separated by spaces.
  std::string_view parameters;  ///< Separated by spaces.
  GLint least;                  ///< What every driver has.
  DriverLimit (*limit)(Invocation&, std::string_view parameter);
  LimitRemedy remedy = LimitRemedy::none;
  std::optional<GLint> first_index;  ///< For an argument that is an index, and no count.
};

namespace {

#define RETRACE_LIMIT(call, name) \
  DriverLimit { #name, (call).context.limit(name) }

GLenum texture_target(Invocation& call) {
  if (call.function.index_of("target") >= 0) return call["target"].integer();
  GLint target = 0;
  glGetTextureParameteriv(call.real_name(0), GL_TEXTURE_TARGET, &target);
  return target;
}

DriverLimit texture_side(Invocation& call, std::string_view side) {
  const GLenum target = texture_target(call);
  const bool is_face = target >= GL_TEXTURE_CUBE_MAP_POSITIVE_X && target <= GL_TEXTURE_CUBE_MAP_NEGATIVE_Z;
  const auto layers = [&] { return RETRACE_LIMIT(call, GL_MAX_ARRAY_TEXTURE_LAYERS); };
  switch (is_face ? GL_TEXTURE_CUBE_MAP : target) {
    case GL_TEXTURE_3D:
      return RETRACE_LIMIT(call, GL_MAX_3D_TEXTURE_SIZE);
    case GL_TEXTURE_RECTANGLE:
      return RETRACE_LIMIT(call, GL_MAX_RECTANGLE_TEXTURE_SIZE);
    case GL_TEXTURE_CUBE_MAP:
    case GL_TEXTURE_CUBE_MAP_ARRAY:
      return side == "depth" ? layers() : RETRACE_LIMIT(call, GL_MAX_CUBE_MAP_TEXTURE_SIZE);
    case GL_TEXTURE_1D:
    case GL_TEXTURE_1D_ARRAY:
      return side == "height" ? layers() : RETRACE_LIMIT(call, GL_MAX_TEXTURE_SIZE);
    case GL_TEXTURE_2D:
    case GL_TEXTURE_2D_ARRAY:
    case GL_TEXTURE_2D_MULTISAMPLE:
    case GL_TEXTURE_2D_MULTISAMPLE_ARRAY:
      return side == "depth" ? layers() : RETRACE_LIMIT(call, GL_MAX_TEXTURE_SIZE);
    default:  // A proxy only asks whether the size would do.
      return {};
  }
}

/// Integer, float and depth formats often have fewer samples than the rest.
DriverLimit samples(Invocation& call, std::string_view) {
  const DriverLimit most = RETRACE_LIMIT(call, GL_MAX_SAMPLES);
  const Value& format = call[call.function.index_of("internalformat") >= 0 ? "internalformat" : "internalFormat"];
  const Features& features = call.context.features;
  if (format.is_null() || !(features.since(42, 30) || features.has("GL_ARB_internalformat_query"))) return most;
  const GLenum target = contains(call.function.name, "Renderbuffer") ? GL_RENDERBUFFER : GL_TEXTURE_2D_MULTISAMPLE;
  GLint of_format = 0;
  glGetInternalformativ(target, format.integer(), GL_SAMPLES, 1, &of_format);
  return of_format > 0 && of_format != most.value ? DriverLimit{"GL_SAMPLES for this format", of_format} : most;
}

DriverLimit default_samples(Invocation& call, std::string_view) {
  if (call["pname"].integer() != GL_FRAMEBUFFER_DEFAULT_SAMPLES) return {};
  return RETRACE_LIMIT(call, GL_MAX_FRAMEBUFFER_SAMPLES);
}

DriverLimit color_attachments(Invocation& call, std::string_view) {
  if (call["attachment"].integer() > GL_COLOR_ATTACHMENT31) return {};  // Depth or stencil.
  return RETRACE_LIMIT(call, GL_MAX_COLOR_ATTACHMENTS);
}

DriverLimit work_groups(Invocation&, std::string_view parameter) {
  GLint count = 0;
  glGetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_COUNT, parameter.back() - 'x', &count);
  return {"GL_MAX_COMPUTE_WORK_GROUP_COUNT", count};
}

#define RETRACE_FIXED(name) \
  [](Invocation& call, std::string_view) { return DriverLimit{#name, call.context.limit(name)}; }

// The first rule for a parameter decides.
const LimitRule kRules[] = {
    {"*Multisample*", "samples storageSamples colorSamples coverageSamples", 1, samples, LimitRemedy::fewer_samples},
    {"*FramebufferParameteri*", "param", 4, default_samples, LimitRemedy::fewer_samples},
    {"*RenderbufferStorage*", "width height", 2048, RETRACE_FIXED(GL_MAX_RENDERBUFFER_SIZE)},
    {"*Tex*[!b]Image3D* *TexImage3D* *Tex*Storage3D*", "width height depth", 256, texture_side},
    {"*Tex*[!b]Image[12]D* *TexImage[12]D* *Tex*Storage[12]D*", "width height", 2048, texture_side},
    {"glViewport glViewportIndexedf", "width height w h", 2048, RETRACE_FIXED(GL_MAX_VIEWPORT_DIMS)},
    {"glEnableVertex*Attrib*", "index", 8, RETRACE_FIXED(GL_MAX_VERTEX_ATTRIBS), LimitRemedy::none, 0},
    {"glDisableVertex*Attrib* glVertexAttrib*", "index", 8, RETRACE_FIXED(GL_MAX_VERTEX_ATTRIBS),
     LimitRemedy::leave_out, 0},
    {"glVertexAttrib*Pointer glBindVertexBuffer glVertexArrayVertexBuffer", "stride", 2048,
     RETRACE_FIXED(GL_MAX_VERTEX_ATTRIB_STRIDE)},
    {"glBindVertexBuffer glVertexArrayVertexBuffer glVertex*AttribBinding", "bindingindex", 16,
     RETRACE_FIXED(GL_MAX_VERTEX_ATTRIB_BINDINGS), LimitRemedy::none, 0},
    {"*DrawBuffers", "n", 1, RETRACE_FIXED(GL_MAX_DRAW_BUFFERS), LimitRemedy::fewer_buffers},
    {"*FramebufferTexture* *FramebufferRenderbuffer*", "attachment", 1, color_attachments, LimitRemedy::none,
     GL_COLOR_ATTACHMENT0},
    {"glBindImageTexture", "unit", 4, RETRACE_FIXED(GL_MAX_IMAGE_UNITS), LimitRemedy::none, 0},
    {"glDispatchCompute", "num_groups_x num_groups_y num_groups_z", 65535, work_groups},
};

#undef RETRACE_FIXED
#undef RETRACE_LIMIT

bool matches(const LimitRule& rule, const Function& function) {
  return std::ranges::any_of(split(rule.functions, ' '), [&](const std::string& pattern) {
    return ::fnmatch(pattern.c_str(), function.canonical().name, 0) == 0;
  });
}

/// Whether the object that it binds or attaches is 0.
bool unbinds(const Invocation& call) {
  for (std::size_t index = call.function.parameters.size(); index-- > 1;) {
    if (call.function.parameters[index].role == Role::name) return call.call[index].integer() == 0;
  }
  return false;
}

bool has_only_none_from(std::span<const Value> buffers, std::size_t first) {
  return std::ranges::all_of(buffers.subspan(std::min(first, buffers.size())),
                             [](const Value& buffer) { return buffer.integer() == GL_NONE; });
}

}  // namespace

ArgumentLimits::ArgumentLimits(const Function& function) {
  for (std::size_t index = 0; index < function.parameters.size(); ++index) {
    const LimitRule* rule = std::ranges::find_if(kRules, [&](const LimitRule& candidate) {
      return contains(split(candidate.parameters, ' '), function.parameters[index].name) &&
             matches(candidate, function);
    });
    if (rule != std::end(kRules)) arguments_.push_back({index, rule->least + rule->first_index.value_or(1) - 1, rule});
  }
}

std::optional<std::vector<Value>> ArgumentLimits::fit(Invocation& call) const {
  std::vector<Value> values(call.call.arguments.begin(), call.call.arguments.end());
  if (call.context.in_begin_end) return values;
  for (const auto& [index, always_safe, rule] : arguments_) {
    const std::int64_t value = call.call[index].integer();
    if (value <= always_safe) continue;
    const std::string_view parameter = call.function.parameters[index].name;
    const DriverLimit limit = rule->limit(call, parameter);
    const std::int64_t needed = value - rule->first_index.value_or(1) + 1;
    if (limit.value <= 0 || needed <= limit.value) continue;

    const std::string excess =
        fmt::format("`{}` needs {}, and this driver's {} is {}", parameter, needed, limit.name, limit.value);
    if (rule->remedy == LimitRemedy::leave_out || (rule->first_index && unbinds(call))) return std::nullopt;
    if (rule->remedy == LimitRemedy::fewer_samples) {
      values[index].bits = limit.value;
      // Attachments that had one number of samples may now have two.
      call.failures.add_incomplete_framebuffer(
          call.context, call.messages.add("warning", fmt::format("{}, so it gets {} samples", excess, limit.value)));
    } else if (rule->remedy == LimitRemedy::fewer_buffers && has_only_none_from(call["bufs"].items(), limit.value)) {
      values[index].bits = limit.value;
    } else {
      call.failures.add_unless_it_failed_then(call.messages.add("warning", excess), call.call, call.context);
    }
  }
  return values;
}

}  // namespace retrace
