#include "gl/invocation.hpp"

#include <algorithm>

namespace retrace {
namespace {

/// Room for the largest value that a `pname` selects, a matrix, where gl.xml gives no length.
constexpr std::uint64_t kSpareElements = 16;
/// Recorded addresses lie above this, and offsets into buffers below.
constexpr std::uint64_t kLowestAddress = std::uint64_t{1} << 40;

template <class T, class Convert>
void fill_as(void* target, std::span<const Value> items, Convert convert) {
  std::transform(items.begin(), items.end(), static_cast<T*>(target),
                 [&](const Value& item) { return static_cast<T>(convert(item)); });
}

template <class Convert>
void fill_integers(void* target, std::size_t size, std::span<const Value> items, Convert convert) {
  if (size == 4) return fill_as<std::uint32_t>(target, items, convert);
  if (size == 8) return fill_as<std::uint64_t>(target, items, convert);
  if (size == 2) return fill_as<std::uint16_t>(target, items, convert);
  fill_as<std::uint8_t>(target, items, convert);
}

std::uint64_t at_least_zero(const Value& count) {
  return std::clamp<std::int64_t>(count.integer(), 0, INT64_MAX >> 12);
}

}  // namespace

void Invocation::prepare() {
  for (std::size_t index = 0; index < function.parameters.size(); ++index) {
    const Parameter& parameter = function.parameters[index];
    const Value& value = call[index];
    Slot& argument = slots[index];
    if (parameter.role == Role::value) [[likely]] {
      if (parameter.type == Type::f32) {
        argument.f32 = static_cast<float>(value.number());
      } else if (parameter.type == Type::f64) {
        argument.f64 = value.number();
      } else {
        argument.bits = value.integer();
      }
    } else if (parameter.role == Role::name) {
      argument.bits = context.real_name(class_of(function, index, call), value.integer());
    } else if (parameter.role == Role::location) {
      argument.bits = location(value);
    } else {
      set_pointer(index, pointer_for(index));
    }
  }
}

std::uint64_t Invocation::call_driver() {
  messages.drop_own_errors(context);
  const std::uint64_t result = enter_driver();
  messages.check(context);
  return result;
}

std::uint64_t Invocation::invoke() {
  const std::uint64_t result = call_driver();
  if (function.result_class == ObjectClass::program || function.result_class == ObjectClass::shader)
    context.group->made_last[call.result.integer()] = function.result_class;
  if (function.result_class != ObjectClass::none)
    context.names(function.result_class).set(call.result.integer(), result);
  // In all of gl.xml, new names are the last argument.
  if (!function.parameters.empty() && function.parameters.back().role == Role::new_names) {
    const std::size_t last = function.parameters.size() - 1;
    NameMap& names = context.names(function.parameters[last].object_class);
    const auto* real = reinterpret_cast<const GLuint*>(slots[last].bits);
    for (const Value& traced : call[last].items()) names.set(traced.integer(), *real++);
  }
  return result;
}

GLint Invocation::location(const Value& value) {
  const auto traced = static_cast<GLint>(value.integer());
  if (!context.group->locations_moved || context.in_begin_end) return traced;
  const bool names_program = function.parameters[0].object_class == ObjectClass::program;
  const auto maps = context.group->programs.find(names_program ? real_name(0) : context.uniform_program());
  return maps == context.group->programs.end() ? traced : maps->second.uniforms.location(traced);
}

std::uint64_t Invocation::count_needed(const Parameter& parameter) const {
  const Length length = parameter.length;
  return length.factor * (length.counter < 0 ? 1 : at_least_zero(call[length.counter]));
}

const void* Invocation::pointer_for(std::size_t index) {
  const Parameter& parameter = function.parameters[index];
  const Value& value = call[index];
  switch (parameter.role) {
    case Role::new_names:
    case Role::output:
      return scratch.zeroed<std::uint64_t>(std::max<std::uint64_t>(count_needed(parameter), value.items().size()) +
                                           kSpareElements);
    case Role::pixels:
      return pixels(value, parameter);
    case Role::indices:
      return bytes(value,
                   value.has_bytes() ? at_least_zero((*this)["count"]) * bytes_of_type((*this)["type"].integer()) : 0,
                   parameter.name);
    case Role::client_array:
      return client_array(value);
    case Role::pointers:
      return pointers(value, parameter);
    default:
      if (value.has_items()) return numbers(value, parameter);
      return bytes(value, count_needed(parameter) * size_of(parameter.type), parameter.name);
  }
}

const void* Invocation::bytes(const Value& value, std::uint64_t needed, const char* what) {
  if (!value.has_bytes()) {
    const auto address = static_cast<std::uint64_t>(value.integer());
    if (address < kLowestAddress) return reinterpret_cast<const void*>(address);
    if (const char* mapped = mappings.translate(address, needed)) return mapped;
    fail("`{}` points to memory of the recorded process ({:#x}) that the trace does not hold", what, address);
  }
  const bool is_text = value.kind == Value::Kind::string;
  if (value.size + (is_text ? 1 : 0) < needed) {
    fail("`{}` holds {} bytes, and the call reads {}", what, value.size, needed);
  }
  // Large buffer contents are only copied by the driver. All else it may read as aligned, or a little too far.
  constexpr std::size_t kSmall = 1024;
  const bool is_aligned = reinterpret_cast<std::uintptr_t>(value.data) % 8 == 0;
  if (value.size > kSmall && (is_text || is_aligned || function.index_of("type") < 0)) return value.data;
  constexpr std::size_t kSlack = kSpareElements * sizeof(double);
  char* copy = scratch.take(value.size + kSlack);
  std::fill_n(std::copy_n(value.data, value.size, copy), kSlack, '\0');
  return copy;
}

const void* Invocation::pixels(const Value& value, const Parameter& parameter) {
  const bool is_recorded = value.has_bytes() || value.has_items();
  const std::uint64_t needed = is_recorded ? bytes_spanned(pixel_block(), Direction::unpack, context.features) : 0;
  if (!value.has_items()) return bytes(value, needed, parameter.name);
  // apitrace records a polygon stipple as an array.
  if (value.size < needed) fail("`{}` holds {} bytes, and the call reads {}", parameter.name, value.size, needed);
  return numbers(value, parameter);
}

const void* Invocation::numbers(const Value& value, const Parameter& parameter) {
  const auto items = value.items();
  if (const std::uint64_t needed = count_needed(parameter); items.size() < needed) {
    fail("`{}` holds {} values, and the call reads {}", parameter.name, items.size(), needed);
  }
  const std::size_t size = size_of(parameter.type);
  const std::size_t spare = parameter.length.factor == 0 ? kSpareElements : 0;
  char* array = scratch.take((items.size() + spare) * size);
  std::fill_n(array + items.size() * size, spare * size, '\0');
  const auto as_number = [](const Value& item) { return item.number(); };
  if (parameter.type == Type::f32) {
    fill_as<float>(array, items, as_number);
  } else if (parameter.type == Type::f64) {
    fill_as<double>(array, items, as_number);
  } else {
    fill_integers(array, size, items,
                  [&](const Value& item) { return context.real_name(parameter.object_class, item.integer()); });
  }
  return array;
}

const void* Invocation::pointers(const Value& value, const Parameter& parameter) {
  const auto items = value.items();
  if (const std::uint64_t needed = count_needed(parameter); !value.is_null() && items.size() < needed) {
    fail("`{}` holds {} values, and the call reads {}", parameter.name, items.size(), needed);
  }
  if (value.is_null()) return nullptr;
  const bool are_indices = std::string_view(parameter.name) == "indices";
  const auto counts = are_indices ? (*this)["count"].items() : std::span<const Value>();
  const int index_size = are_indices ? bytes_of_type((*this)["type"].integer()) : 0;
  auto* array = scratch.zeroed<const void*>(items.size() + 1);
  for (std::size_t i = 0; i < items.size(); ++i) {
    array[i] = bytes(items[i], i < counts.size() ? at_least_zero(counts[i]) * index_size : 0, parameter.name);
  }
  return array;
}

void Invocation::note_source(ArraySources::Source source, std::size_t vertices) {
  if (!context.features.is_compatibility()) return;
  ClientArrays& arrays = context.client_arrays;
  ArraySources::Id id = arrays.id_of(ArraySources::array_set_by(function.name), (*this)["index"].integer());
  if (const Value& unit = (*this)["texunit"]; !unit.is_null()) id.index = unit.integer() - GL_TEXTURE0;
  // glInterleavedArrays, for one, sets and switches several arrays.
  id.array == 0 ? arrays.sources.forget(id.vertex_array) : arrays.sources.set(id, source, vertices);
}

const void* Invocation::client_array(const Value& value) {
  note_source(value.has_bytes() ? ArraySources::Source::recorded_memory : ArraySources::Source::buffer);
  if (!value.has_bytes()) {
    const char* mapped = mappings.translate(value.integer(), 0);
    const bool is_offset = mapped == nullptr || get_integer(GL_ARRAY_BUFFER_BINDING) != 0;
    return is_offset ? reinterpret_cast<const void*>(value.bits) : mapped;
  }
  ClientArrays& arrays = context.client_arrays;
  const Value& attribute = (*this)["index"];
  const std::string_view name = function.name;
  const std::int64_t size = (*this)["size"].integer();
  const std::int64_t element = bytes_of_type((*this)["type"].integer()) * (size >= 1 && size <= 4 ? size : 1);
  const std::int64_t stride = (*this)["stride"].integer() > 0 ? (*this)["stride"].integer() : element;
  if (element > 0 && (size != 0 || stride != element)) {
    const std::size_t vertices = value.size < element ? 0 : (value.size - element) / stride + 1;
    const int number = attribute.is_null() ? -1 : static_cast<int>(attribute.integer());
    std::erase_if(arrays.fresh,
                  [&](const auto& old) { return old.function == function.name && old.attribute == number; });
    arrays.fresh.push_back({function.name, number, vertices});
    note_source(ArraySources::Source::recorded_memory, vertices);
  }
  if (!attribute.is_null()) return arrays.keep(name.ends_with("NV") ? 1 : 0, attribute.integer(), value.bytes());
  const bool per_unit = name.starts_with("glTexCoord") || name == "glInterleavedArrays";
  return arrays.keep(function.canonical_index + 2, per_unit ? arrays.client_texture : (*this)["texunit"].integer(),
                     value.bytes());
}

PixelBlock Invocation::pixel_block() const {
  const auto side = [&](std::string_view name, int otherwise) {
    return (*this)[name].is_null() ? otherwise : static_cast<std::int32_t>((*this)[name].integer());
  };
  // glBitmap and glPolygonStipple have no format and no type, and the stipple no size.
  const bool is_bitmap = function.index_of("type") < 0;
  return {.format = static_cast<GLenum>((*this)["format"].integer()),
          .type = is_bitmap ? GL_BITMAP : static_cast<GLenum>((*this)["type"].integer()),
          .width = side("width", 32),
          .height = side("height", is_bitmap ? 32 : 1),
          .depth = side("depth", 1),
          .has_depth = function.index_of("depth") >= 0};
}

}  // namespace retrace
