#include "gl/array_sources.hpp"

#include <algorithm>

namespace retrace {

GLenum ArraySources::array_set_by(std::string_view function) {
  constexpr std::pair<std::string_view, GLenum> kArrays[] = {{"glVertexAttrib", kGeneric},
                                                             {"glVertexPointer", GL_VERTEX_ARRAY},
                                                             {"glTexCoord", GL_TEXTURE_COORD_ARRAY},
                                                             {"glMultiTexCoord", GL_TEXTURE_COORD_ARRAY},
                                                             {"glNormal", GL_NORMAL_ARRAY},
                                                             {"glColor", GL_COLOR_ARRAY},
                                                             {"glSecondaryColor", GL_SECONDARY_COLOR_ARRAY},
                                                             {"glFogCoord", GL_FOG_COORD_ARRAY},
                                                             {"glEdgeFlag", GL_EDGE_FLAG_ARRAY},
                                                             {"glIndex", GL_INDEX_ARRAY}};
  for (const auto& [prefix, array] : kArrays) {
    if (function.starts_with(prefix)) return array;
  }
  return 0;
}

void ArraySources::set(const Id& id, Source source, std::size_t vertices) {
  Array& array = arrays_[id];
  array = {array.is_enabled, source, vertices};
}

void ArraySources::forget(std::uint64_t vertex_array) {
  std::erase_if(arrays_, [&](const auto& entry) { return entry.first.vertex_array == vertex_array; });
}

void ArraySources::pop() {
  if (pushed_.empty()) return;
  if (auto& saved = pushed_.back()) arrays_ = std::move(*saved);
  pushed_.pop_back();
}

ArraySources::Source ArraySources::source_of(std::uint64_t vertex_array, std::int64_t element) const {
  Source worst = Source::buffer;
  for (auto entry = arrays_.lower_bound({vertex_array}); entry != arrays_.end(); ++entry) {
    const auto& [id, array] = *entry;
    if (id.vertex_array != vertex_array) break;
    if (array.is_enabled)
      worst = std::max(worst, static_cast<std::size_t>(element) < array.vertices ? array.source : Source::none);
  }
  return worst;
}

}  // namespace retrace
