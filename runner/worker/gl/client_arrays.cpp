#include "gl/client_arrays.hpp"

namespace retrace {

const void* ClientArrays::keep(int kind, std::int64_t index, std::string_view bytes) {
  // Drivers fetch whole strides and whole SIMD words, past the last byte that a vertex needs.
  constexpr std::size_t kSlack = 256;
  auto& copy = arrays_[{vertex_array, kind, index}];
  if (copy.use_count() != 1) copy = std::make_shared<std::vector<char>>();
  copy->reserve(bytes.size() + kSlack);
  copy->assign(bytes.begin(), bytes.end());
  copy->resize(bytes.size() + kSlack);
  return copy->data();
}

ArraySources::Id ClientArrays::id_of(GLenum array, std::int64_t attribute) const {
  return {vertex_array, array,
          array == ArraySources::kGeneric   ? attribute
          : array == GL_TEXTURE_COORD_ARRAY ? client_texture
                                            : 0};
}

void ClientArrays::push(bool saves_arrays) {
  pushed_.push_back(arrays_);
  sources.push(saves_arrays);
}

void ClientArrays::pop() {
  sources.pop();
  if (pushed_.empty()) return;
  // The push may not have covered the arrays, and then the newer copies are still in use. Both are kept.
  for (auto& [key, copy] : pushed_.back()) {
    if (arrays_[key] != copy) arrays_[{std::get<0>(key), ~std::get<1>(key), std::get<2>(key)}] = std::move(copy);
  }
  pushed_.pop_back();
}

}  // namespace retrace
