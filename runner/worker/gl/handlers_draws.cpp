// A draw must not read past the client arrays that were recorded for it.
#include <algorithm>
#include <cstring>

#include "gl/handlers.hpp"

namespace retrace {
namespace {

/// One more than the highest index, without the one that restarts a primitive.
std::int64_t vertices_indexed(const Invocation& draw, std::optional<std::uint32_t> restart) {
  const std::string_view indices = draw["indices"].bytes();
  const std::size_t size = bytes_of_type(draw["type"].integer());
  if (size == 0 || size > sizeof(std::uint32_t)) return 0;
  const auto count = std::min<std::int64_t>(draw["count"].integer(), static_cast<std::int64_t>(indices.size() / size));
  const std::uint32_t all_ones = 0xFFFFFFFFU >> (32 - size * 8);
  std::int64_t vertices = 0;
  for (std::int64_t i = 0; i < count; ++i) {
    std::uint32_t index = 0;
    std::memcpy(&index, indices.data() + i * size, size);
    if (index != all_ones && index != restart) vertices = std::max<std::int64_t>(vertices, std::int64_t{index} + 1);
  }
  return vertices == 0 ? 0 : vertices + draw["basevertex"].integer();
}

/// 0 where the call alone does not tell.
std::int64_t vertices_read(const Invocation& draw, std::optional<std::uint32_t> restart = {}) {
  if (draw["indices"].has_bytes()) return vertices_indexed(draw, restart);
  const std::int64_t count = draw["count"].integer();
  return count > 0 && !draw["first"].is_null() ? draw["first"].integer() + count : 0;
}

/// The divisor of an array that the draw reads: 0 where it steps with each vertex.
std::optional<GLint> divisor_if_read(const Context& context, const ClientArrays::Extent& array) {
  if (array.attribute < 0) {
    // The others would each need a query of their own, and apitrace records none that is switched off.
    const bool is_on = std::string_view(array.function) != "glVertexPointer" || glIsEnabled(GL_VERTEX_ARRAY) == GL_TRUE;
    return is_on ? std::optional(0) : std::nullopt;
  }
  const auto setting = [&](GLenum name) {
    GLint value = 0;
    glGetVertexAttribiv(array.attribute, name, &value);
    return value;
  };
  const OwnCalls own(context);
  if (setting(GL_VERTEX_ATTRIB_ARRAY_ENABLED) == 0 || setting(GL_VERTEX_ATTRIB_ARRAY_BUFFER_BINDING) != 0) return {};
  return setting(GL_VERTEX_ATTRIB_ARRAY_DIVISOR);
}

std::int64_t instances_read(const Invocation& draw, std::int64_t divisor) {
  if (!std::string_view(draw.function.name).starts_with("glDraw")) return 0;
  const std::int64_t count = std::max(draw["instancecount"].integer(), draw["primcount"].integer());
  return count <= 0 ? 0 : (count - 1) / divisor + 1 + draw["baseinstance"].integer();
}

void check_client_arrays(const Invocation& draw) {
  const Context& context = draw.context;
  const std::int64_t at_most = vertices_read(draw);
  const std::int64_t most_instances = instances_read(draw, 1);
  for (const ClientArrays::Extent& array : context.client_arrays.fresh) {
    const auto held = static_cast<std::int64_t>(array.vertices);
    const auto divisor = std::max(at_most, most_instances) > held ? divisor_if_read(context, array) : std::nullopt;
    if (!divisor) continue;
    if (*divisor > 0) {
      const std::int64_t needed = instances_read(draw, *divisor);
      if (needed <= held) continue;
      fail("the array of {} holds {} instances, and the draw reads {}", array.function, held, needed);
    }
    const bool restarts = context.features.since(31, 0) && glIsEnabled(GL_PRIMITIVE_RESTART) == GL_TRUE;
    const bool restarts_nv =
        context.features.has("GL_NV_primitive_restart") && glIsEnabled(GL_PRIMITIVE_RESTART_NV) == GL_TRUE;
    const std::int64_t needed =
        restarts || restarts_nv
            ? vertices_read(draw, get_integer(restarts ? GL_PRIMITIVE_RESTART_INDEX : GL_PRIMITIVE_RESTART_INDEX_NV))
            : at_most;
    if (needed > held) fail("the array of {} holds {} vertices, and the draw reads {}", array.function, held, needed);
  }
}

}  // namespace

void replay_draw(Invocation& invocation) {
  auto& fresh = invocation.context.client_arrays.fresh;
  if (!fresh.empty() && !invocation.context.is_busy()) check_client_arrays(invocation);
  fresh.clear();
  invocation.run();
}

}  // namespace retrace
