// What gives texels their values: uploads, copies and mipmaps.
#include <algorithm>

#include "plan/textures.hpp"

namespace retrace::plan {
namespace {

/// Reads what an upload or a copy takes its texels from, and tells whether that gives each of them a value.
bool read_source(Tracker& tracker, const GlCall& call, Content content) {
  if (!call.has("x")) {
    const Buffer* const buffer = tracker.bound_buffer(GL_PIXEL_UNPACK_BUFFER);
    if (call.name().starts_with("Clear")) return true;
    read_buffer(tracker.flow, buffer);
    return call.call[call.meaning.function->parameters.size() - 1].has_bytes() ||
           (buffer != nullptr && tracker.list_depth == 0);
  }
  need_selector(tracker, {kHintKey});
  read_framebuffer(tracker, content == Content::colour);
  const Extent extent = extent_in(call);
  return Area{call.get_int("x"), call.get_int("y"), extent.width, extent.height}.lies_in(
      extent_of(*tracker.context().read_framebuffer));
}

void follow_own_mipmaps(Flow& flow, Texture& texture) {
  if (!texture.makes_own_mipmaps) return;
  need_configured(flow, texture.parameters);
  flow.reads(texture.all).changes(texture.shapes).changes(texture.texels);
  std::erase_if(texture.shape_of, [&](const auto& entry) { return entry.first.first > 0; });
}

/// Gives an area of flat pixels the values that the call holds or copies.
void fill(Tracker& tracker, const GlCall& call, const Surface& surface, const Pixels& pixels, const Area& area) {
  Patches& patches = patches_of(surface, pixels);
  if (area.covers(pixels.extent)) {
    tracker.flow.hides(pixels.cell);
    patches = Patches(pixels.cell);
  }
  const Cell cell = patches.replace(tracker.flow, area);
  tracker.flow.rely();

  const std::size_t last = call.meaning.function->parameters.size() - 1;
  const std::size_t bytes = call.call[last].bytes().size();
  if (bytes == 0 || tracker.is_in_list() || surface.texture->makes_own_mipmaps || call.name().starts_with("Clear"))
    return;
  const auto is_unset = [&](GLenum name) {
    const auto& store = tracker.context().pixel_store;
    return !store.contains(name) || store.at(name) == 0;
  };
  // From this width on, padded rows cannot pass for pixels of another size.
  constexpr std::int64_t kNarrowest = 8;
  const bool is_packed = call.has("type") && area.width >= kNarrowest && area.height > 0 &&
                         bytes % (area.width * area.height) == 0 && is_unset(GL_UNPACK_ROW_LENGTH) &&
                         is_unset(GL_UNPACK_SKIP_ROWS) && is_unset(GL_UNPACK_SKIP_PIXELS) &&
                         is_unset(GL_UNPACK_SKIP_IMAGES);
  const Upload upload{.whole = pixels.cell,
                      .argument = static_cast<std::uint8_t>(last),
                      .defines_storage = call.has("border"),
                      .is_packed = is_packed};
  note_upload(tracker, upload, area, cell, bytes);
}

void note_cost(Tracker& tracker, const GlCall& call, Texture& texture) {
  texture.is_drawn |= call.has("x");
  tracker.flow.costs(kRenderCost);
}

void define_image(Tracker& tracker, const GlCall& call) {
  if (is_proxy(call.get("target"))) return;
  Flow& flow = tracker.flow;
  const Surface surface{texture_of(tracker, call), call.get_int("level"), face_of(call.get("target"))};
  Texture& texture = *surface.texture;
  if (texture.is_immutable || texture.origin) throw Untrackable{"the texture is immutable"};
  const Shape shape{call.get("border") == 0 ? extent_in(call) : Extent{}, call.get("internalformat"), call.get("type")};
  const Cell texels = level_cell(flow, texture.texels, surface.level, surface.layer);
  flow.rely();
  flow.replaces(level_cell(flow, texture.shapes, surface.level, surface.layer)).end_step();
  const bool has_values = read_source(tracker, call, content_of(shape.format));
  texture.shape_of[{surface.level, surface.layer.value_or(0)}] = shape;
  const Pixels pixels = pixels_of(flow, surface);
  if (has_values && pixels.is_flat)
    fill(tracker, call, surface, pixels, area_of(shape.extent));
  else if (has_values)
    flow.replaces(texels);
  else
    tracker.goes_by_the_book() ? flow.hides(texels) : flow.changes(texels);
  note_cost(tracker, call, texture);
  follow_own_mipmaps(flow, texture);
}

void write_texels(Tracker& tracker, const GlCall& call) {
  Flow& flow = tracker.flow;
  Surface surface{texture_of(tracker, call), call.get_int("level"), face_of(call.get("target"))};
  const bool has_box = call.has("width");
  const Extent size = extent_in(call);
  if (call.has("zoffset") && size.depth == 1 && has_layers(surface.texture->target))
    surface.layer = call.get_int("zoffset");
  const Pixels pixels = pixels_of(flow, surface);
  const Area area{call.get_int("xoffset"), call.get_int("yoffset"), size.width, size.height};
  const Content content = content_of(shape_of(surface).format);
  const bool is_flat = size.depth == 1 && (surface.layer || !has_layers(surface.texture->target));
  // The other levels may come from glGenerateMipmap, of which an atlas that is filled piece by piece needs only one.
  flow.needs(pixels.is_exact ? level_cell(flow, surface.texture->shapes, surface.level) : surface.texture->shapes);
  // Where the format is not known, a copy may be of any buffer.
  if (!pixels.is_exact && call.has("x")) read_framebuffer(tracker, false);
  if (!read_source(tracker, call, content) || !pixels.is_exact || content == Content::depth_and_stencil ||
      (has_box && !is_flat)) {
    flow.changes(pixels.cell);
  } else if (!has_box) {
    flow.replaces(pixels.cell).rely();
  } else {
    fill(tracker, call, surface, pixels, area);
  }
  note_cost(tracker, call, *surface.texture);
  follow_own_mipmaps(flow, *surface.texture);
}

void invalidate_texels(Tracker& tracker, const GlCall& call) {
  const Surface surface{texture_of(tracker, call), call.get_int("level")};
  const Pixels pixels = pixels_of(tracker.flow, surface);
  if (!tracker.goes_by_the_book())
    tracker.flow.needs(surface.texture->shapes).changes(pixels.cell);
  else if (pixels.is_exact && !call.has("width"))
    tracker.flow.hides(pixels.cell);
}

void copy_image(Tracker& tracker, const GlCall& call) {
  const auto surface_at = [&](std::size_t first) {
    Surface surface{
        call[first + 1] == GL_RENDERBUFFER ? tracker.renderbuffer(call[first]) : tracker.texture(call[first]),
        call[first + 2]};
    if (!surface.texture) throw Untrackable{"it names no image"};
    if (call[14] == 1 && has_layers(surface.texture->target)) surface.layer = call[first + 5];
    tracker.flow.needs(surface.texture->shapes);
    need_configured(tracker.flow, surface.texture->parameters);
    return surface;
  };
  const Surface source = surface_at(0);
  const Surface target = surface_at(6);
  const Pixels from = pixels_of(tracker.flow, source);
  const Pixels to = pixels_of(tracker.flow, target);
  tracker.flow.reads(from.cell).costs(kRenderCost);
  target.texture->is_drawn = true;
  // The sizes count texels of the source, of which a compressed one has more than it fills.
  const bool is_whole = to.is_exact && shape_of(source).format == shape_of(target).format && call[14] == 1 &&
                        (target.layer || !has_layers(target.texture->target)) &&
                        Area{call[9], call[10], call[12], call[13]}.covers(to.extent);
  if (is_whole)
    tracker.flow.replaces(to.cell).rely();
  else
    tracker.flow.changes(to.cell);
}

void generate_mipmap(Tracker& tracker, const GlCall& call) {
  Flow& flow = tracker.flow;
  const Ref<Texture> texture = texture_of(tracker, call);
  const Shape base = shape_of({texture, texture->base_level});
  need_configured(flow, texture->parameters);
  need_selector(tracker, {kHintKey});
  flow.costs(kRenderCost + (base.extent.width & 0xffff) * (base.extent.height & 0xffff));
  if (!texture->are_levels_known || texture->origin || base.extent.width == 0 ||
      content_of(base.format) != Content::colour) {
    flow.needs(texture->shapes).reads(visible_cell(*texture)).changes(visible_cell(*texture)).changes(texture->shapes);
    if (!texture->is_immutable)
      std::erase_if(texture->shape_of, [](const auto& entry) { return entry.first.first > 0; });
    return;
  }
  const std::int64_t first = texture->base_level + 1;
  std::int64_t last = texture->base_level;
  for (Extent extent = base.extent; halved(extent, texture->target) != extent && last < texture->max_level; ++last)
    extent = halved(extent, texture->target);
  flow.rely();
  flow.needs(level_cell(flow, texture->shapes, texture->base_level));
  if (!texture->is_immutable) {
    shape_levels(*texture, first, last, {halved(base.extent, texture->target), base.format, base.type});
    for (std::int64_t level = first; level <= last; ++level) flow.replaces(level_cell(flow, texture->shapes, level));
  }
  flow.end_step();
  flow.reads(level_cell(flow, texture->texels, texture->base_level));
  for (std::int64_t level = first; level <= last; ++level) flow.replaces(level_cell(flow, texture->texels, level));
}

void pack_texels(Tracker& tracker, const GlCall& call) {
  if (tracker.bound_buffer(GL_PIXEL_PACK_BUFFER) == nullptr) return;
  read_texture(tracker.flow, *texture_of(tracker, call));
  draw_to_buffer(tracker, tracker.bound_buffer(GL_PIXEL_PACK_BUFFER));
  tracker.flow.costs(kRenderCost);
}

constexpr Rule kTexelRules[] = {
    {"TexImage?D CompressedTexImage?D CopyTexImage?D", define_image, ListMode::compiled},
    {"TexSubImage?D CompressedTexSubImage?D CopyTexSubImage?D", write_texels, ListMode::compiled},
    {"TextureImage?DEXT CompressedTextureImage?DEXT CopyTextureImage?DEXT", define_image, ListMode::unsure},
    {"TextureSubImage?D* CompressedTextureSubImage?D* CopyTextureSubImage?D* ClearTexImage ClearTexSubImage",
     write_texels, ListMode::unsure},
    {"InvalidateTexImage InvalidateTexSubImage", invalidate_texels, ListMode::unsure},
    {"CopyImageSubData", copy_image, ListMode::unsure},
    {"GenerateMipmap GenerateTextureMipmap GenerateTextureMipmapEXT", generate_mipmap},
    {"GetTexImage GetnTexImage* GetTextureImage* GetTextureSubImage GetCompressedTex*Image* GetnCompressedTexImage*",
     pack_texels},
};

}  // namespace

std::span<const Rule> texel_rules() { return kTexelRules; }

}  // namespace retrace::plan
