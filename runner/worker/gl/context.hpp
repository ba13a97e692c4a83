#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <tuple>
#include <unordered_map>

#include "gl/aligned_copies.hpp"
#include "gl/binding_points.hpp"
#include "gl/client_arrays.hpp"
#include "gl/features.hpp"
#include "gl/missing_glyphs.hpp"
#include "gl/names.hpp"
#include "gl/unrecorded_maps.hpp"
#include "model/function.hpp"
#include "window/window_system.hpp"

namespace retrace {

/// What the driver numbered otherwise than the recording did, in one program.
struct ProgramMaps {
  LocationMap uniforms;
  /// By program interface: GL_UNIFORM_BLOCK, GL_VERTEX_SUBROUTINE, GL_VERTEX_SUBROUTINE_UNIFORM and so on.
  std::map<GLenum, LocationMap> interfaces;
  /// An application that lists its uniforms learns a name and a location in two calls, by index.
  std::map<std::int64_t, std::pair<std::string, std::optional<GLint>>> listed_uniforms;
  std::optional<std::set<GLint>> samplers;  ///< Their real locations, once a texture unit had to move.
};

struct ShareGroup {
  /// What the driver uses in place of memory of its own, under AMD_pinned_memory. It must outlive the contexts.
  std::vector<std::vector<char>> pinned_memory;
  NativeObject first_context;  ///< Keeps the objects alive for members that are made later.
  std::array<NameMap, kObjectClasses> names;
  std::unordered_map<GLuint, ProgramMaps> programs;  ///< By real name.
  bool locations_moved = false;                      ///< Until one has, uniforms need no look-up.
  bool has_explicit_locations = false;               ///< A shader has given a uniform its location.
  /// The trace has chosen a read or a draw buffer, or how pixels are packed. Until then a picture needs no queries of
  /// that.
  bool has_set_read_state = false;
  /// Sizes by real name and level, for the ES versions that cannot be asked.
  std::map<std::pair<GLuint, GLint>, std::pair<GLint, GLint>> texture_sizes;
  std::unordered_map<GLuint, GLuint> traced_list_bases;  ///< By real base.
  /// From traced to real: offsets of a glCallLists in a list, to which the base is added only when that runs.
  std::map<GLuint, GLuint> listed_offsets;
  std::unordered_map<std::uint64_t, ObjectClass> made_last;  ///< By traced name: a program or a shader.
  BindingPoints texture_units;
  BindingPoints uniform_points;
  BindingPoints storage_points;
  AlignedCopies aligned_copies;
  UnrecordedMaps unrecorded_maps;
  MissingGlyphs missing_glyphs;

  /// Decides ObjectClass::program_or_shader.
  ObjectClass settle(ObjectClass object_class, std::uint64_t traced) const {
    if (object_class != ObjectClass::program_or_shader) return object_class;
    const auto found = made_last.find(traced);
    return found == made_last.end() ? ObjectClass::program : found->second;
  }
};

/// A context of the trace. The driver's is made when it first becomes current.
struct Context {
  int number = 0;  ///< From 1, in order of creation.
  Profile profile;
  Visual visual;
  std::shared_ptr<ShareGroup> group;

  PixelFormat format;
  NativeObject native;
  std::map<void*, NativeObject> helpers;  ///< Contexts of ours that share its objects, by their format.
  Features features;
  std::array<NameMap, kObjectClasses> own_names;
  ClientArrays client_arrays;
  std::map<std::string, std::vector<GLuint>> result_buffers;  ///< Of feedback and selection, by function.

  std::map<GLenum, GLint> limits;
  std::int64_t active_unit = 0;  ///< As the trace numbers it.
  std::int64_t real_active_unit = 0;
  bool in_begin_end = false;
  GLenum list_mode = 0;                      ///< Not 0 between glNewList and glEndList.
  std::optional<GLuint> listed_program;      ///< Of a glUseProgram in the list that is being compiled.
  std::optional<GLuint> listed_base;         ///< Of a glListBase there.
  GLuint list_base = 0;                      ///< The real one as last seen, for where it cannot be asked.
  std::pair<GLuint, GLenum> last_condition;  ///< The real query and the mode of conditional rendering.
  /// The last call bound an EGLImage to a texture, so apitrace's snapshot of it should come next.
  struct AttachedImage {
    Handle image = 0;
    GLenum target = 0;  ///< 0 where the last call was another.
    CallNumber call = 0;
  };
  AttachedImage attached_image;
  bool has_had_window = false;
  bool reports_errors = false;  ///< Through the debug callback; otherwise glGetError must be asked.

  /// While it is busy, calls of our own would be errors, or be compiled into the application's list.
  bool is_busy() const { return in_begin_end || list_mode != 0; }

  NameMap& names(ObjectClass object_class) {
    return (is_shared(object_class) ? group->names : own_names)[static_cast<std::size_t>(object_class)];
  }
  std::uint64_t real_name(ObjectClass object_class, std::uint64_t traced);
  /// Marks a real name as that of an object of ours, so that no name which the application chose can fall on it.
  void reserve(ObjectClass object_class, GLuint real) { names(object_class).set(std::uint64_t{1} << 48 | real, real); }

  /// One of the driver's limits, which is asked for once. 0 where the driver does not tell.
  GLint limit(GLenum name);
  /// The real program that glUniform would write to.
  GLuint uniform_program() const;
};

}  // namespace retrace
