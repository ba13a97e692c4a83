#include "gl/aligned_copies.hpp"

#include <algorithm>
#include <set>

#include "gl/own_calls.hpp"
#include "gl/restorer.hpp"

namespace retrace {
namespace {

// A copy holds the range three times: as the shaders see it, as it was before they ran, and as its buffer has it since.
constexpr GLint64 kParts = 3;

void bind_for_copy(Restorer& restorer, GLuint from, GLuint to) {
  restorer.set(GL_COPY_READ_BUFFER_BINDING, from, [](GLint name) { glBindBuffer(GL_COPY_READ_BUFFER, name); });
  restorer.set(GL_COPY_WRITE_BUFFER_BINDING, to, [](GLint name) { glBindBuffer(GL_COPY_WRITE_BUFFER, name); });
}

/// Returns how many bytes that were, since a range may reach past the end of its buffer.
GLint64 copy_into_part(const BufferRange& range, GLuint copy, GLint64 part) {
  Restorer restorer;
  bind_for_copy(restorer, range.buffer, copy);
  GLint whole = 0;
  glGetBufferParameteriv(GL_COPY_READ_BUFFER, GL_BUFFER_SIZE, &whole);
  const GLint64 size = std::clamp<GLint64>(whole - range.offset, 0, range.size);
  if (size > 0) glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, range.offset, part * range.size, size);
  return size;
}

/// The same draw may have written the rest of the range through another binding, so only changed bytes go back.
void write_changes_back(const BufferRange& range, GLuint copy) {
  const GLint64 size = copy_into_part(range, copy, 2);
  Restorer restorer;
  bind_for_copy(restorer, copy, range.buffer);
  auto* bytes = static_cast<char*>(
      glMapBufferRange(GL_COPY_READ_BUFFER, 0, kParts * range.size, GL_MAP_READ_BIT | GL_MAP_WRITE_BIT));
  if (bytes == nullptr) fail("the driver refuses to map the aligned copy of a buffer range");
  const char* before = bytes + range.size;
  const char* since = before + range.size;
  const bool has_changed = !std::equal(bytes, bytes + size, before);
  for (GLint64 i = 0; has_changed && i < size; ++i) {
    if (bytes[i] == before[i]) bytes[i] = since[i];
  }
  glUnmapBuffer(GL_COPY_READ_BUFFER);
  if (has_changed) glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, range.offset, size);
}

/// What shaders wrote must be there for our copies, whichever barriers the application asked for.
void await_shaders(const Features& features) {
  if (features.since(42, 31)) glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
}

}  // namespace

GLuint AlignedCopies::copy_of(Context& context, const BufferRange& range) {
  constexpr std::size_t kMostCopies = 4096;
  if (ranges_.size() >= kMostCopies) delete_unused(context);
  GLuint& copy = copies_[{range.buffer, range.offset, range.size}];
  if (copy != 0) return copy;
  glGenBuffers(1, &copy);
  context.reserve(ObjectClass::buffer, copy);
  ranges_[copy] = range;
  Restorer restorer;
  restorer.set(GL_COPY_WRITE_BUFFER_BINDING, copy, [](GLint name) { glBindBuffer(GL_COPY_WRITE_BUFFER, name); });
  glBufferData(GL_COPY_WRITE_BUFFER, kParts * range.size, nullptr, GL_DYNAMIC_COPY);
  return copy;
}

GLuint AlignedCopies::for_point(Context& context, const IndexedTarget& target, GLint index, const BufferRange& range) {
  const GLuint copy = copy_of(context, range);
  return points_[{context.number, &target, index}] = copy;
}

GLuint AlignedCopies::for_texture(Context& context, GLuint texture, const BufferRange& range) {
  const GLuint copy = copy_of(context, range);
  return textures_[texture] = copy;
}

void AlignedCopies::delete_unused(const Context& context) {
  std::set<GLuint> used;
  for (const auto& [point, copy] : points_) used.insert(copy);
  for (const auto& [texture, copy] : textures_) used.insert(copy);
  for (const Use& use : in_use(context)) used.insert(use.copy);
  std::erase_if(copies_, [&](const auto& entry) { return !used.contains(entry.second); });
  std::erase_if(ranges_, [&](const auto& entry) {
    if (!used.contains(entry.first)) glDeleteBuffers(1, &entry.first);
    return !used.contains(entry.first);
  });
}

void AlignedCopies::forget_buffer(Context& context, GLuint buffer) {
  if (std::erase_if(copies_, [&](const auto& entry) { return std::get<0>(entry.first) == buffer; }) == 0) return;
  fill(context);
  for (auto& [copy, range] : ranges_) {
    if (range.buffer == buffer) range.buffer = 0;
  }
}

std::vector<AlignedCopies::Use> AlignedCopies::in_use(const Context& context) const {
  std::vector<Use> uses;
  const auto add = [&](GLuint copy, bool is_writable) {
    const auto found = ranges_.find(copy);
    if (found != ranges_.end() && found->second.buffer != 0) uses.push_back({copy, found->second, is_writable});
  };
  for (const auto& [point, last_copy] : points_) {
    const auto& [number, target, index] = point;
    if (number == context.number) add(range_bound_to(*target, index).buffer, target->target != GL_UNIFORM_BUFFER);
  }
  for (const auto& [texture, copy] : textures_) add(copy, context.features.since(42, 31));
  return uses;
}

void AlignedCopies::fill(const Context& context) const {
  if (context.in_begin_end) return;
  await_shaders(context.features);
  for (const Use& use : in_use(context)) {
    copy_into_part(use.range, use.copy, 0);
    if (use.is_writable) copy_into_part(use.range, use.copy, 1);
  }
}

void AlignedCopies::write_back(const Context& context) const {
  if (context.in_begin_end) return;
  for (const Use& use : in_use(context)) {
    if (!use.is_writable) continue;
    await_shaders(context.features);
    write_changes_back(use.range, use.copy);
  }
}

}  // namespace retrace
