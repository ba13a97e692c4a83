#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "gl/buffer_targets.hpp"

namespace retrace {

struct Context;

/// Ranges of a share group's buffers whose offsets were legal on the recording GPU, and break this driver's alignment.
/// A buffer of ours is bound in place of each, and follows it around every draw. All names are real ones.
class AlignedCopies {
 public:
  bool empty() const { return ranges_.empty(); }

  /// The buffer to bind, from its start, in place of `range` at a point of the current context.
  GLuint for_point(Context& context, const IndexedTarget& target, GLint index, const BufferRange& range);
  /// The same for a buffer texture.
  GLuint for_texture(Context& context, GLuint texture, const BufferRange& range);
  void forget_texture(GLuint texture) { textures_.erase(texture); }
  /// Before the buffer is deleted. What is still bound keeps its last bytes.
  void forget_buffer(Context& context, GLuint buffer);

  /// These stand around a call that runs shaders.
  void fill(const Context& context) const;
  void write_back(const Context& context) const;

 private:
  struct Use {
    GLuint copy;
    BufferRange range;
    bool is_writable;
  };

  GLuint copy_of(Context& context, const BufferRange& range);
  /// The copies that the current context's shaders can reach. It asks the driver, as a frame can be taken back.
  std::vector<Use> in_use(const Context& context) const;
  void delete_unused(const Context& context);

  std::map<GLuint, BufferRange> ranges_;  ///< By copy.
  std::map<std::tuple<GLuint, GLint64, GLint64>, GLuint> copies_;
  std::map<std::tuple<int, const IndexedTarget*, GLint>, GLuint> points_;  ///< The last copy, by context and point.
  std::map<GLuint, GLuint> textures_;
};

}  // namespace retrace
