#pragma once

#include "plan/gl_facts.hpp"
#include "plan/scaffolding.hpp"

// What several rules share. Unless it says otherwise, a function here adds to the current step and leaves it open.

namespace retrace::plan {

/// The pixels of one surface, or one aspect of them.
struct Pixels {
  Cell cell;
  Extent extent;
  bool is_exact = false;  ///< The cell holds these pixels and no others, so it may be replaced.
  bool is_flat = false;   ///< It is exact, and has no layers or aspects below it.
};

Cell level_cell(Flow& flow, Cell whole, std::int64_t level, std::optional<std::int64_t> layer = {});
Shape shape_of(const Surface& surface);
/// `point` picks the depth or the stencil of a surface that has both.
Pixels pixels_of(Flow& flow, const Surface& surface, std::size_t point = 0);
void need_shape(Flow& flow, const Surface& surface);
/// For flat pixels.
Patches& patches_of(const Surface& surface, const Pixels& pixels);
/// What a clear, a blit or a draw does to one attachment.
struct Coverage {
  std::optional<Area> area;        ///< It writes nothing outside of this.
  const char* obstacle = nullptr;  ///< Why old pixels may still show there; null if none does.
};
void render_to(Tracker& tracker, const Surface& surface, const Pixels& pixels, const Coverage& coverage);

/// The cell of all that a shader can see through this texture.
Cell visible_cell(const Texture& texture);
void read_texture(Flow& flow, const Texture& texture);

/// The size in which all of the attachments overlap, which is all that a render reaches.
Extent extent_of(const Framebuffer& framebuffer);
void need_shapes(Flow& flow, const Framebuffer& framebuffer);
/// The points that an entry of `draw_points` or `read_point` stands for.
std::vector<std::size_t> points_of(const Framebuffer& framebuffer, int point);
/// What glReadPixels and the copies take from: the read buffer, or depth and stencil.
void read_framebuffer(Tracker& tracker, bool is_colour);
void read_picture(Tracker& tracker, bool of_window);
/// The framebuffer that a call names, or else the one that is bound to `target`.
Framebuffer& framebuffer_of(Tracker& tracker, const GlCall& call, std::string_view parameter, std::uint32_t target);

/// These do nothing with null.
void read_buffer(Flow& flow, const Buffer* buffer);
void need_buffer(Flow& flow, const Buffer* buffer);
void change_bytes(Flow& flow, Buffer* buffer);
/// The same for a shader or a read-back.
void draw_to_buffer(Tracker& tracker, Buffer* buffer);
/// Gives a range the bytes of one argument of the call.
void upload_bytes(Tracker& tracker, Buffer& buffer, std::uint64_t offset, std::uint64_t size, std::size_t argument,
                  bool defines_storage = false);
/// Notes an upload for those who drop dead bytes. `cell` stands for what it wrote.
void note_upload(Tracker& tracker, Upload upload, const Area& area, Cell cell, std::size_t bytes);
void end_mapping(Tracker& tracker, Buffer& buffer);

void bind_elements(Tracker& tracker, VertexArray& vertex_array, std::uint64_t buffer);
void need_vertex_arrays(Tracker& tracker);
/// A display list holds the vertices, pixels and uniform locations that its calls found when they were compiled.
void need_what_lists_capture(Tracker& tracker);
/// A draw with the vertices that were given one by one. It ends the step.
void draw_immediate(Tracker& tracker);
/// What a draw of arrays does to the first draw buffer.
Coverage coverage_of(const Context& context, const GlCall& call);

/// The top of the stack of that mode.
Cell matrix_cell(Tracker& tracker, std::uint32_t mode);

/// With GL_COLOR_MATERIAL on, the material keeps the last colour. It ends the step.
void settle_colour_material(Tracker& tracker);
/// The `count` of a call that binds several objects at once.
std::size_t count_of_bindings(const GlCall& call);
/// The binding of a target in a texture unit, which starts with the default texture.
TextureBinding& texture_binding(Tracker& tracker, std::uint32_t unit, std::uint32_t target);

}  // namespace retrace::plan
