#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string_view>
#include <tuple>
#include <vector>

#include "gl/array_sources.hpp"

namespace retrace {

/// Vertex arrays in the application's own memory. apitrace records each as a blob just before the draw that reads it.
class ClientArrays {
 public:
  /// How much of an array that was set since the last draw is there.
  struct Extent {
    const char* function;
    int attribute;  ///< -1 for a fixed-function array.
    std::size_t vertices;
  };

  /// A copy that lives until the same array is set again. `kind` tells the pointer functions apart.
  const void* keep(int kind, std::int64_t index, std::string_view bytes);

  /// In the bound vertex array object. `attribute` counts for a generic array only.
  ArraySources::Id id_of(GLenum array, std::int64_t attribute) const;

  void push(bool saves_arrays);
  void pop();

  std::uint64_t vertex_array = 0;
  std::int64_t client_texture = 0;
  std::vector<Extent> fresh;
  ArraySources sources;

 private:
  using Arrays = std::map<std::tuple<std::uint64_t, int, std::int64_t>, std::shared_ptr<std::vector<char>>>;
  Arrays arrays_;
  std::vector<Arrays> pushed_;
};

}  // namespace retrace
