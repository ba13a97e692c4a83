#pragma once

#include <map>
#include <set>
#include <tuple>

#include "gl/features.hpp"
#include "trace/call.hpp"

namespace retrace {

struct Invocation;

/// apitrace records what an application writes to a persistent mapping when that is flushed or unmapped, and old
/// versions miss coherent ones. This finds the calls that read a share group's buffer while the trace lacks its bytes.
/// All names are real ones.
class UnrecordedMaps {
 public:
  bool empty() const { return maps_.empty(); }

  void note_storage(GLuint buffer, bool has_data);
  void note_texture_of(GLuint buffer) { of_textures_.insert(buffer); }
  void note_map(const Invocation& call, GLuint buffer);
  /// The trace holds a write to a mapping. The buffer keeps those bytes when it is mapped again.
  void note_write(GLuint buffer);
  /// The mapping has ended.
  void forget(GLuint buffer) { maps_.erase(buffer); }

  /// Before each GL call, unless empty().
  void check(Invocation& call);

 private:
  struct Map {
    CallNumber call = 0;
    /// The recorder would have seen a proper write, so there may have been none. Any other source of bytes clears it.
    bool is_watched = false;
    /// Whether a render reads it, by context, vertex array and whether it is a dispatch. It holds until a call names
    /// the buffer again.
    std::map<std::tuple<int, std::uint64_t, bool>, bool> is_drawn_from;
  };

  std::map<GLuint, Map> maps_;
  std::set<GLuint> with_data_;
  std::set<GLuint> of_textures_;
};

}  // namespace retrace
