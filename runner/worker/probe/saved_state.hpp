#pragma once

#include <functional>

#include "gl/mappings.hpp"
#include "gl/windows.hpp"

// Each function here notes something of the current context, by its real name, and leaves the context as it is. The
// step that it returns puts that back, any number of times, and may leave bindings changed: the context's own step
// runs last. All need an OwnCalls around them. What cannot be saved is left out, and found when re-runs are checked.

namespace retrace {

using PutBack = std::function<void()>;

// saved_context.cpp
PutBack save_context(const Context& context);
/// `index` is -1 for a capability that is not indexed.
PutBack save_capability(GLenum capability, GLint index);

// saved_objects.cpp
PutBack save_vertex_array(const Features& features, GLuint vertex_array);
PutBack save_framebuffer(const Current& current, GLuint framebuffer);
PutBack save_program(const Features& features, GLuint program);
PutBack save_pipeline(GLuint pipeline);
PutBack save_texture_parameters(GLuint texture);
PutBack save_sampler(GLuint sampler);

// saved_contents.cpp. The copies live in the driver, and as long as the context.
PutBack save_buffer(Context& context, Mappings& mappings, GLuint buffer);
PutBack save_texture_images(Context& context, GLuint texture);
PutBack save_renderbuffer(Context& context, GLuint renderbuffer);
PutBack save_window(const Current& current);

/// The steps as one, in this order.
inline PutBack all_of(std::vector<PutBack> steps) {
  return [steps = std::move(steps)] {
    for (const PutBack& step : steps) step();
  };
}

}  // namespace retrace
