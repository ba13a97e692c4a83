#pragma once

#include <initializer_list>
#include <map>
#include <string>

#include "trace/writer.hpp"
#include "trim/trimmed_trace.hpp"

namespace retrace {

/// Writes the GL calls that give baked objects their contents. They are marked as fake, and leave all state as it was.
class BakedUploads {
 public:
  /// The writer must not write after this object is gone.
  explicit BakedUploads(TraceWriter& writer) : writer_(writer) {}

  void write(const Bake& bake, const BakedBytes& bytes);

 private:
  void call(const std::string& function, std::initializer_list<Value> arguments);
  Value constant(std::uint64_t number) const { return writer_.constant(number); }
  Value bound_to(std::uint32_t target) const;
  /// Sets the unpack state for tight rows from the call's own bytes, or else puts it back.
  void unpack_plainly(bool is_plain);
  void upload_buffer(const Contents& piece, const Value& data);
  void upload_texture(const Contents& piece, const Value& data);
  void upload_by_blit(const Contents& piece, const Value& data);

  TraceWriter& writer_;
  std::map<std::string, Signature> signatures_;
  const BoundState* around_ = nullptr;
};

}  // namespace retrace
