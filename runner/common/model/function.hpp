#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "trace/call.hpp"

// Every function of gl.xml, as scripts/dispatch describes it.

namespace retrace {

/// Of a value, or of what a pointer points to. A word has the size of a pointer.
enum class Type : std::uint8_t { none, i8, u8, i16, u16, i32, u32, i64, u64, f32, f64, word };

/// How a recorded value becomes an argument.
enum class Role : std::uint8_t {
  value,
  name,          ///< Of an object of the parameter's class.
  location,      ///< Of a uniform: in the program that the first parameter names, or else in the current one.
  array,         ///< Numbers that the driver reads.
  names,         ///< Object names that the driver reads.
  new_names,     ///< Object names that the driver hands out.
  output,        ///< Memory that the driver writes.
  data,          ///< Bytes or text, or an offset into a bound buffer.
  pixels,        ///< The same, with a size that follows from the unpack state.
  indices,       ///< The same, with a size that follows from `count` and `type`.
  client_array,  ///< The same, read by later draws.
  pointers,      ///< An array of such.
};

enum class ObjectClass : std::uint8_t {
  none,
  // Shared by the contexts of a share group.
  buffer,
  texture,
  renderbuffer,
  sampler,
  program,
  shader,  ///< GL gives shaders and programs one space of names, and some layers do not.
  assembly_program,
  display_list,
  fragment_shader,
  vertex_shader,
  memory_object,
  semaphore,
  sync,
  handle,  ///< Of a bindless texture or image.
  // Each context has its own.
  framebuffer,
  vertex_array,
  query,
  transform_feedback,
  pipeline,
  fence,
  // An enumeration next to the name tells: see class_of().
  by_previous,
  by_next,
  program_or_shader,  ///< ARB_shader_objects does not tell: it is the one that got this name last.
};
constexpr std::size_t kObjectClasses = static_cast<std::size_t>(ObjectClass::by_previous);
constexpr bool is_shared(ObjectClass object_class) { return object_class < ObjectClass::framebuffer; }

/// The fewest elements that the driver reads or writes: `factor`, times the argument `counter` if there is one.
struct Length {
  std::int8_t counter = -1;
  std::uint8_t factor = 0;  ///< 0 where it is not known.
};

struct Parameter {
  const char* name;
  Type type;
  Role role;
  ObjectClass object_class;
  Length length;
};

enum class Treatment : std::uint8_t {
  replay,
  optional,  ///< Replayed where the driver has it.
  skip,
  unsupported,
};

enum class Render : std::uint8_t { none, draw, clear, blit, dispatch };

/// An argument on its way to the driver. Integers and pointers are both in `bits`.
union Slot {
  std::uint64_t bits;
  float f32;
  double f64;
};
constexpr std::size_t kMostParameters = 24;

struct Function {
  const char* name;
  std::span<const Parameter> parameters;
  /// Calls the driver's entry point with the C signature of this function.
  std::uint64_t (*call)(void* entry, const Slot* arguments);
  const char* providers;  ///< The versions and extensions that have it, separated by spaces.
  const char* reason;     ///< For its treatment.
  std::uint16_t canonical_index;
  Treatment treatment;
  Render render;
  ObjectClass result_class;

  /// The function that this one is an alias of, or itself.
  const Function& canonical() const;
  /// -1 where it has no such parameter.
  int index_of(std::string_view parameter) const;
};

/// In order of name.
std::span<const Function> all_functions();
/// Null where gl.xml has no such function.
const Function* find_function(std::string_view name);

/// The class of the name in one argument of a call, also where another argument decides it.
ObjectClass class_of(const Function& function, std::size_t parameter, const Call& call);

std::size_t size_of(Type type);

}  // namespace retrace
