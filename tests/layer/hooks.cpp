#include <unistd.h>

#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "layer/faults.hpp"
#include "layer/system_driver.hpp"

namespace fault_layer {
namespace {

/// Memory that the caller writes in place of the driver's, as on a GPU whose maps are not coherent.
class ShadowMaps {
 public:
  void* shade(void* mapped, GLsizeiptr length, GLbitfield access) {
    constexpr GLbitfield kStrict = GL_MAP_PERSISTENT_BIT | GL_MAP_FLUSH_EXPLICIT_BIT;
    const std::lock_guard lock(mutex_);
    shadows_.erase(mapped);
    if (mapped == nullptr || (access & (kStrict | GL_MAP_COHERENT_BIT)) != kStrict) return mapped;
    const auto* bytes = static_cast<const char*>(mapped);
    return shadows_.try_emplace(mapped, bytes, bytes + length).first->second.data();
  }

  void flush(void* mapped, std::size_t offset, std::size_t length) {
    const std::lock_guard lock(mutex_);
    const auto shadow = shadows_.find(mapped);
    if (shadow == shadows_.end() || offset > shadow->second.size() || length > shadow->second.size() - offset) return;
    std::memcpy(static_cast<char*>(mapped) + offset, shadow->second.data() + offset, length);
  }

 private:
  std::mutex mutex_;
  std::map<void*, std::vector<char>> shadows_;
};

ShadowMaps shadow_maps;

template <bool kNamed>
void* map_range(GLuint buffer, GLintptr offset, GLsizeiptr length, GLbitfield access) {
  const char* function = kNamed ? "glMapNamedBufferRange" : "glMapBufferRange";
  return shadow_maps.shade(call_system<void*>(function, buffer, offset, length, access), length, access);
}

template <bool kNamed>
void flush_range(GLuint buffer, GLintptr offset, GLsizeiptr length) {
  void* mapped = nullptr;
  call_system(kNamed ? "glGetNamedBufferPointerv" : "glGetBufferPointerv", buffer, GL_BUFFER_MAP_POINTER, &mapped);
  shadow_maps.flush(mapped, offset, length);
  call_system(kNamed ? "glFlushMappedNamedBufferRange" : "glFlushMappedBufferRange", buffer, offset, length);
}

std::string whole_source(GLsizei count, const GLchar* const* strings, const GLint* lengths) {
  std::string source;
  for (GLsizei index = 0; index < count; ++index) {
    source.append(strings[index],
                  lengths == nullptr || lengths[index] < 0 ? std::strlen(strings[index]) : lengths[index]);
  }
  return source;
}

void look_for_explicit_locations(GLsizei count, const GLchar* const* strings, const GLint* lengths) {
  const std::string source = whole_source(count, strings, lengths);
  for (auto at = source.find("location"); at != std::string::npos; at = source.find("location", at + 1)) {
    if (source.find("uniform", at) < source.find(';', at)) note_explicit_locations();
  }
}

void shader_source(GLuint shader, GLsizei count, const GLchar* const* strings, const GLint* lengths) {
  look_for_explicit_locations(count, strings, lengths);
  call_system("glShaderSource", shader, count, strings, lengths);
}

void edited_shader_source(GLuint shader, GLsizei count, const GLchar* const* strings, const GLint* lengths) {
  const std::string edit = fault("edit").value_or("");
  const std::size_t sign = edit.find('=');
  std::string source = whole_source(count, strings, lengths);
  if (const auto at = source.find(edit.substr(0, sign)); at != std::string::npos)
    source.replace(at, sign, edit, sign + 1);
  const GLchar* text = source.c_str();
  shader_source(shader, 1, &text, nullptr);
}

void texture_with_junk(GLenum target, GLint level, GLint internal_format, GLsizei width, GLsizei height, GLint border,
                       GLenum format, GLenum type, const void* pixels) {
  std::vector<unsigned char> junk(std::size_t{16} * width * height, 64 + ::getpid() % 191);
  call_system("glTexImage2D", target, level, internal_format, width, height, border, format, type,
              pixels != nullptr ? pixels : junk.data());
}

void read_pixels(GLint x, GLint y, GLsizei width, GLsizei height, GLenum format, GLenum type, void* pixels) {
  draws_since_read = 0;
  call_system("glReadPixels", x, y, width, height, format, type, pixels);
}

void refusing_clear(GLbitfield mask) { call_system("glClear", mask == GL_COLOR_BUFFER_BIT ? mask | 1 : mask); }

GLuint create_shader_program(GLenum type, GLsizei count, const GLchar* const* strings) {
  look_for_explicit_locations(count, strings, nullptr);
  return call_system<GLuint>("glCreateShaderProgramv", type, count, strings);
}

GLint resource_location(GLuint program, GLenum interface, const GLchar* name) {
  const auto location = call_system<GLint>("glGetProgramResourceLocation", program, interface, name);
  return interface == GL_UNIFORM ? location_for_caller(location) : location;
}

void resource_properties(GLuint program, GLenum interface, GLuint index, GLsizei count, const GLenum* properties,
                         GLsizei room, GLsizei* length, GLint* values) {
  call_system("glGetProgramResourceiv", program, interface, index, count, properties, room, length, values);
  for (GLsizei at = 0; interface == GL_UNIFORM && at < count && at < room; ++at) {
    if (properties[at] == GL_LOCATION) values[at] = location_for_caller(values[at]);
  }
}

const void* get_string(GLenum name) {
  if (name == GL_VERSION && fault("mobilegl")) return "3.3.0 stand-in";
  const char* answer = call_system<const char*>("glGetString", name);
  if (name != GL_RENDERER || answer == nullptr) return answer;
  static const std::string renderer = fault("renderer")
                                          .value_or((mobilegl_backend() == "DirectVulkan" ? "Magma" : "Espryt") +
                                                    std::string(" (MobileGL Core) (") + answer + ")");
  return renderer.c_str();
}

void ignore_debug_callback(GLDEBUGPROC, const void*) {}

}  // namespace

void* hook_for(const char* name) {
  struct Hook {
    std::string_view fault;
    std::string_view function;
    void* replacement;
  };
  const auto address = [](auto* function) { return reinterpret_cast<void*>(function); };
  const Hook hooks[] = {
      {"strict_flush", "glMapBufferRange", address(&map_range<false>)},
      {"strict_flush", "glMapNamedBufferRange", address(&map_range<true>)},
      {"strict_flush", "glFlushMappedBufferRange", address(&flush_range<false>)},
      {"strict_flush", "glFlushMappedNamedBufferRange", address(&flush_range<true>)},
      {"edit", "glShaderSource", address(edited_shader_source)},
      {"stale", "glReadPixels", address(read_pixels)},
      {"refuse_clear", "glClear", address(refusing_clear)},
      {"junk", "glTexImage2D", address(texture_with_junk)},
      {"renumber", "glShaderSource", address(shader_source)},
      {"renumber", "glCreateShaderProgramv", address(create_shader_program)},
      {"renumber", "glGetProgramResourceLocation", address(resource_location)},
      {"renumber", "glGetProgramResourceiv", address(resource_properties)},
      {"renderer", "glGetString", address(get_string)},
      {"mute_debug", "glDebugMessageCallback", address(ignore_debug_callback)},
  };
  if (void* habit = half_written_function(name)) return habit;
  if (void* timed = timing_hook_for(name)) return timed;
  std::string_view plain = name;
  if (plain == "glGetString" && !mobilegl_backend().empty()) return address(get_string);
  if (plain.ends_with("ARB") || plain.ends_with("EXT") || plain.ends_with("KHR")) plain.remove_suffix(3);
  for (const Hook& hook : hooks) {
    if (hook.function == plain && fault(hook.fault)) return hook.replacement;
  }
  return nullptr;
}

}  // namespace fault_layer
