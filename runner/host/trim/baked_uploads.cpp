#include "trim/baked_uploads.hpp"

#include <epoxy/gl.h>

#include "model/function.hpp"
#include "trace/grammar.hpp"

namespace retrace {
namespace {

/// Far above the names that drivers hand out, and so above those of the trace.
constexpr std::uint64_t kSpareName = 0x7fff0000;

Value number(std::int64_t integer) {
  Value value;
  grammar::set_scalar(value, Value::Kind::signed_integer, integer);
  return value;
}

Value array_of(std::span<const Value> items) {
  Value value{.kind = Value::Kind::array, .size = static_cast<std::uint32_t>(items.size())};
  value.first = items.data();
  return value;
}

Value blob_of(const std::vector<std::uint8_t>& bytes) {
  Value value{.kind = Value::Kind::blob, .size = static_cast<std::uint32_t>(bytes.size())};
  value.data = reinterpret_cast<const char*>(bytes.data());
  return value;
}

}  // namespace

void BakedUploads::write(const Bake& bake, const BakedBytes& bytes) {
  around_ = &bake.bound;
  const Contents::Kind kind = bake.pieces.front().kind;
  if (kind == Contents::Kind::buffer) return upload_buffer(bake.pieces.front(), blob_of(bytes.front()));
  unpack_plainly(true);
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    if (kind == Contents::Kind::texture)
      upload_texture(bake.pieces[index], blob_of(bytes[index]));
    else
      upload_by_blit(bake.pieces[index], blob_of(bytes[index]));
  }
  unpack_plainly(false);
}

void BakedUploads::call(const std::string& function, std::initializer_list<Value> arguments) {
  Signature& signature = signatures_[function];
  if (signature.name.empty()) {
    signature.name = function;
    for (const Parameter& parameter : find_function(function)->parameters)
      signature.parameters.emplace_back(parameter.name);
  }
  writer_.write({.thread = around_->thread, .fake = true, .signature = &signature, .arguments = arguments});
}

Value BakedUploads::bound_to(std::uint32_t target) const {
  const auto bound = around_->bindings.find(target);
  return number(bound != around_->bindings.end() ? bound->second : 0);
}

void BakedUploads::unpack_plainly(bool is_plain) {
  std::map<std::int64_t, std::int64_t> store = around_->pixel_store;
  store.try_emplace(GL_UNPACK_ALIGNMENT, 4);
  for (const auto& [name, value] : store) {
    const std::int64_t plain = name == GL_UNPACK_ALIGNMENT || name == GL_PACK_ALIGNMENT ? 1 : 0;
    if (value != plain) call("glPixelStorei", {constant(name), number(is_plain ? plain : value)});
  }
  if (const Value buffer = bound_to(GL_PIXEL_UNPACK_BUFFER); buffer.integer() != 0)
    call("glBindBuffer", {constant(GL_PIXEL_UNPACK_BUFFER), is_plain ? number(0) : buffer});
}

void BakedUploads::upload_buffer(const Contents& piece, const Value& data) {
  const Value target = constant(GL_ARRAY_BUFFER);
  call("glBindBuffer", {target, number(piece.name)});
  call("glBufferSubData", {target, number(0), number(piece.size), data});
  call("glBindBuffer", {target, bound_to(GL_ARRAY_BUFFER)});
}

void BakedUploads::upload_texture(const Contents& piece, const Value& data) {
  const bool is_face = piece.target >= GL_TEXTURE_CUBE_MAP_POSITIVE_X && piece.target <= GL_TEXTURE_CUBE_MAP_NEGATIVE_Z;
  const GLenum binding = is_face ? GL_TEXTURE_CUBE_MAP : piece.target;
  const Value zero = number(0);
  call("glBindTexture", {constant(binding), number(piece.name)});
  if (is_face || piece.target == GL_TEXTURE_2D || piece.target == GL_TEXTURE_RECTANGLE) {
    call("glTexSubImage2D", {constant(piece.target), number(piece.level), zero, zero, number(piece.width),
                             number(piece.height), constant(piece.format), constant(piece.type), data});
  } else {
    call("glTexSubImage3D",
         {constant(piece.target), number(piece.level), zero, zero, zero, number(piece.width), number(piece.height),
          number(piece.depth), constant(piece.format), constant(piece.type), data});
  }
  call("glBindTexture", {constant(binding), bound_to(binding)});
}

/// Renderbuffers and windows take no uploads, so their pixels go through a texture.
void BakedUploads::upload_by_blit(const Contents& piece, const Value& data) {
  const bool has_stencil = piece.format == GL_DEPTH_STENCIL;
  const bool has_depth = has_stencil || piece.format == GL_DEPTH_COMPONENT;
  const Value point = constant(has_stencil ? GL_DEPTH_STENCIL_ATTACHMENT
                               : has_depth ? GL_DEPTH_ATTACHMENT
                                           : GL_COLOR_ATTACHMENT0);
  const Value mask =
      number(!has_depth ? GL_COLOR_BUFFER_BIT : GL_DEPTH_BUFFER_BIT | (has_stencil ? GL_STENCIL_BUFFER_BIT : 0));
  const Value names[] = {number(kSpareName), number(kSpareName + 1)};
  const Value texture = array_of(std::span(names).first(1));
  const Value flat = constant(GL_TEXTURE_2D);
  const Value read = constant(GL_READ_FRAMEBUFFER);
  const Value draw = constant(GL_DRAW_FRAMEBUFFER);
  const Value zero = number(0);
  const Value width = number(piece.width);
  const Value height = number(piece.height);

  call("glGenTextures", {number(1), texture});
  call("glBindTexture", {flat, names[0]});
  call("glTexImage2D", {flat, zero, constant(piece.internal_format), width, height, zero, constant(piece.format),
                        constant(piece.type), data});
  call("glGenFramebuffers", {number(2), array_of(names)});
  call("glBindFramebuffer", {read, names[0]});
  call("glFramebufferTexture2D", {read, point, flat, names[0], zero});
  call("glBindFramebuffer", {draw, piece.kind == Contents::Kind::window ? zero : names[1]});
  if (piece.kind != Contents::Kind::window)
    call("glFramebufferRenderbuffer", {draw, point, constant(GL_RENDERBUFFER), number(piece.name)});
  for (const std::uint32_t capability : around_->switches) call("glDisable", {constant(capability)});
  call("glBlitFramebuffer", {zero, zero, width, height, zero, zero, width, height, mask, constant(GL_NEAREST)});
  for (const std::uint32_t capability : around_->switches) call("glEnable", {constant(capability)});
  call("glBindFramebuffer", {read, bound_to(GL_READ_FRAMEBUFFER)});
  call("glBindFramebuffer", {draw, bound_to(GL_DRAW_FRAMEBUFFER)});
  call("glBindTexture", {flat, bound_to(GL_TEXTURE_2D)});
  call("glDeleteFramebuffers", {number(2), array_of(names)});
  call("glDeleteTextures", {number(1), texture});
}

}  // namespace retrace
