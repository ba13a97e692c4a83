// Mapped buffers, which the trace then writes to by address.
#include <cstring>

#include "gl/buffer_targets.hpp"
#include "gl/handlers.hpp"

namespace retrace {
namespace {

bool names_buffer(const Invocation& call) { return call.function.parameters[0].role == Role::name; }

/// The first argument is a buffer or a target.
GLuint buffer_of(Invocation& call) {
  return names_buffer(call) ? call.real_name(0) : buffer_bound_to(call.call[0].integer());
}

void forget_mapping(Invocation& call) {
  if (call.mappings.all().empty()) return;
  const GLuint buffer = buffer_of(call);
  call.mappings.remove(call.context.group.get(), buffer);
  call.context.group->unrecorded_maps.forget(buffer);
}

std::uint64_t whole_size(Invocation& call) {
  GLint size = 0;
  if (!names_buffer(call)) {
    glGetBufferParameteriv(call.call[0].integer(), GL_BUFFER_SIZE, &size);
  } else if (std::string_view(call.function.name).ends_with("EXT")) {
    glGetNamedBufferParameterivEXT(call.real_name(0), GL_BUFFER_SIZE, &size);
  } else {
    glGetNamedBufferParameteriv(call.real_name(0), GL_BUFFER_SIZE, &size);
  }
  return size;
}

void map_buffer(Invocation& call) {
  constexpr GLbitfield kFlushedByHand = GL_MAP_PERSISTENT_BIT | GL_MAP_FLUSH_EXPLICIT_BIT;
  const bool is_range = call.function.index_of("length") >= 0;
  call.prepare();
  Slot& access = call.slot("access");
  const bool made_coherent =
      call.spec.coherent_as_flush && is_range && (access.bits & kFlushedByHand) == kFlushedByHand;
  if (made_coherent) access.bits = (access.bits & ~GLbitfield{GL_MAP_FLUSH_EXPLICIT_BIT}) | GL_MAP_COHERENT_BIT;
  auto* real = reinterpret_cast<char*>(call.invoke());
  const std::uint64_t address = call.call.result.integer();
  if (address == 0) return;
  if (is_range && (call["access"].integer() & GL_MAP_COHERENT_BIT) != 0) call.mappings.has_seen_coherent = true;
  if (real == nullptr) {
    constexpr std::string_view kRefusal = "the driver refuses to map a buffer that the recording mapped";
    // What the application read there is in the trace's later calls already.
    const bool only_reads = is_range ? (access.bits & GL_MAP_WRITE_BIT) == 0 : access.bits == GL_READ_ONLY;
    if (only_reads) return call.warn(kRefusal);
    fail("{}", kRefusal);
  }
  const GLuint buffer = buffer_of(call);
  if (is_range) call.context.group->unrecorded_maps.note_map(call, buffer);
  call.mappings.add(address, {.real = real,
                              .size = is_range ? call["length"].integer() : whole_size(call),
                              .group = call.context.group.get(),
                              .buffer = buffer,
                              .made_coherent = made_coherent});
}

/// New storage ends a mapping too.
void end_mapping(Invocation& call) {
  forget_mapping(call);
  call.run();
}

void set_data(Invocation& call) {
  if (call["target"].integer() != GL_EXTERNAL_VIRTUAL_MEMORY_BUFFER_AMD || !call["data"].has_bytes()) {
    return end_mapping(call);
  }
  // The driver goes on using this memory. No query tells which buffer has it, so it stays as long as the share group.
  call.prepare();
  const std::string_view data = call["data"].bytes();
  char* start = page_aligned(call.context.group->pinned_memory.emplace_back(), data.size());
  call.set_pointer(2, std::memcpy(start, data.data(), data.size()));
  call.invoke();
}

void create_storage(Invocation& call) {
  call.prepare();
  Slot& flags = call.slot("flags");
  if (call.spec.coherent_as_flush && (flags.bits & GL_MAP_PERSISTENT_BIT) != 0) flags.bits |= GL_MAP_COHERENT_BIT;
  if ((flags.bits & GL_MAP_PERSISTENT_BIT) != 0)
    call.context.group->unrecorded_maps.note_storage(buffer_of(call), call["data"].has_bytes());
  call.invoke();
}

void flush_range(Invocation& call) {
  const auto* mapping =
      call.spec.coherent_as_flush ? call.mappings.of_buffer(call.context.group.get(), buffer_of(call)) : nullptr;
  if (mapping == nullptr || !mapping->made_coherent) call.run();
}

void delete_buffers(Invocation& call) {
  for (const Value& name : call.call[1].items()) {
    const auto buffer = static_cast<GLuint>(call.context.real_name(ObjectClass::buffer, name.integer()));
    call.mappings.remove(call.context.group.get(), buffer);
    call.context.group->unrecorded_maps.forget(buffer);
    call.context.group->aligned_copies.forget_buffer(call.context, buffer);
  }
  call.run();
}

}  // namespace

void add_buffer_handlers(Handlers& handlers) {
  handlers.add({"glMapBuffer", "glMapBufferRange", "glMapNamedBuffer", "glMapNamedBufferRange"}, map_buffer);
  handlers.add({"glUnmapBuffer", "glUnmapNamedBuffer", "glNamedBufferData", "glNamedBufferDataEXT"}, end_mapping);
  handlers.add({"glBufferData"}, set_data);
  handlers.add({"glBufferStorage", "glNamedBufferStorage"}, create_storage);
  handlers.add({"glFlushMappedBufferRange", "glFlushMappedNamedBufferRange"}, flush_range);
  handlers.add({"glDeleteBuffers"}, delete_buffers);
}

}  // namespace retrace
