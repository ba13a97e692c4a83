#pragma once

#include <epoxy/gl.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

namespace retrace {

/// Where the enabled vertex arrays of a context have their data. apitrace records an array in the application's memory
/// for draws, and not for glArrayElement, and the driver cannot be asked between glBegin and glEnd.
class ArraySources {
 public:
  /// An array such as GL_NORMAL_ARRAY, with its texture unit or attribute, in a vertex array object of the trace.
  struct Id {
    std::uint64_t vertex_array = 0;
    GLenum array = 0;
    std::int64_t index = 0;
    // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the 0 of the generated comparison for a pointer.
    auto operator<=>(const Id&) const = default;
  };
  /// Stands for the arrays of glVertexAttribPointer.
  static constexpr GLenum kGeneric = GL_VERTEX_ATTRIB_ARRAY_POINTER;

  /// From the best to the worst.
  enum class Source { buffer, recorded_memory, none };

  /// 0 for a function that sets no array of OpenGL's own.
  static GLenum array_set_by(std::string_view function);

  void enable(const Id& id, bool is_enabled) { arrays_[id].is_enabled = is_enabled; }
  void set(const Id& id, Source source, std::size_t vertices = SIZE_MAX);
  void forget(std::uint64_t vertex_array);
  void push(bool saves_arrays) { pushed_.push_back(saves_arrays ? std::optional(arrays_) : std::nullopt); }
  void pop();

  /// The worst among the enabled arrays.
  Source source_of(std::uint64_t vertex_array, std::int64_t element) const;

 private:
  struct Array {
    bool is_enabled = false;
    Source source = Source::none;
    std::size_t vertices = 0;
  };

  std::map<Id, Array> arrays_;
  std::vector<std::optional<std::map<Id, Array>>> pushed_;
};

}  // namespace retrace
