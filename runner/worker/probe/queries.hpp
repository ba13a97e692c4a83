#pragma once

#include <cstdint>

#include "gl/restorer.hpp"

namespace retrace {

constexpr const char* kTimerProviders = "GL_VERSION_3_3 GL_ARB_timer_query GL_EXT_disjoint_timer_query";

/// Waits for the result of a query of our own.
inline std::uint64_t query_result(const Features& features, GLuint query, GLenum target) {
  Restorer restorer;
  if (features.query_buffers)
    restorer.set(GL_QUERY_BUFFER_BINDING, 0, [](GLint name) { glBindBuffer(GL_QUERY_BUFFER, name); });
  GLuint64 wide = 0;
  GLuint narrow = 0;
  target == GL_TIME_ELAPSED || target == GL_TIMESTAMP ? glGetQueryObjectui64v(query, GL_QUERY_RESULT, &wide)
                                                      : glGetQueryObjectuiv(query, GL_QUERY_RESULT, &narrow);
  return wide + narrow;
}

}  // namespace retrace
