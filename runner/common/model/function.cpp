#include "model/function.hpp"

#include <epoxy/gl.h>

#include <algorithm>

namespace retrace {
namespace {

ObjectClass class_named_by(std::int64_t enumeration) {
  switch (enumeration) {
    case GL_BUFFER:
    case GL_BUFFER_OBJECT_EXT:
    case GL_BUFFER_OBJECT_APPLE:
      return ObjectClass::buffer;
    case GL_SHADER:
    case GL_SHADER_OBJECT_EXT:
      return ObjectClass::shader;
    case GL_PROGRAM:
    case GL_PROGRAM_OBJECT_EXT:
      return ObjectClass::program;
    case GL_VERTEX_ARRAY:
    case GL_VERTEX_ARRAY_OBJECT_EXT:
      return ObjectClass::vertex_array;
    case GL_QUERY:
    case GL_QUERY_OBJECT_EXT:
      return ObjectClass::query;
    case GL_PROGRAM_PIPELINE:
    case GL_PROGRAM_PIPELINE_OBJECT_EXT:
      return ObjectClass::pipeline;
    case GL_TRANSFORM_FEEDBACK:
      return ObjectClass::transform_feedback;
    case GL_SAMPLER:
      return ObjectClass::sampler;
    case GL_RENDERBUFFER:
      return ObjectClass::renderbuffer;
    case GL_FRAMEBUFFER:
      return ObjectClass::framebuffer;
    case GL_FENCE_APPLE:
      return ObjectClass::fence;
    case GL_DISPLAY_LIST:
      return ObjectClass::display_list;
    default:  // GL_TEXTURE, or one of the texture targets.
      return ObjectClass::texture;
  }
}

}  // namespace

const Function& Function::canonical() const { return all_functions()[canonical_index]; }

int Function::index_of(std::string_view parameter) const {
  const auto found = std::find_if(parameters.begin(), parameters.end(),
                                  [&](const Parameter& candidate) { return candidate.name == parameter; });
  return found == parameters.end() ? -1 : static_cast<int>(found - parameters.begin());
}

const Function* find_function(std::string_view name) {
  const auto functions = all_functions();
  const auto found = std::partition_point(functions.begin(), functions.end(),
                                          [&](const Function& function) { return function.name < name; });
  return found != functions.end() && found->name == name ? &*found : nullptr;
}

ObjectClass class_of(const Function& function, std::size_t parameter, const Call& call) {
  const ObjectClass declared = function.parameters[parameter].object_class;
  if (declared == ObjectClass::by_previous) return class_named_by(call[parameter - 1].integer());
  if (declared == ObjectClass::by_next) return class_named_by(call[parameter + 1].integer());
  return declared;
}

std::size_t size_of(Type type) {
  constexpr std::size_t kSizes[] = {1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8, sizeof(void*)};
  return kSizes[static_cast<std::size_t>(type)];
}

}  // namespace retrace
