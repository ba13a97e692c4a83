// Textures: bindings, storage, uploads, copies and mipmaps.
#include <algorithm>

#include "plan/access.hpp"

namespace retrace::plan {
namespace {

constexpr std::int64_t kMostLevels = 20;

std::uint32_t binding_target(std::int64_t target) { return face_of(target) ? GL_TEXTURE_CUBE_MAP : target; }

bool is_proxy(std::int64_t target) {
  constexpr std::int64_t kProxies[] = {GL_PROXY_TEXTURE_1D,
                                       GL_PROXY_TEXTURE_2D,
                                       GL_PROXY_TEXTURE_3D,
                                       GL_PROXY_TEXTURE_1D_ARRAY,
                                       GL_PROXY_TEXTURE_2D_ARRAY,
                                       GL_PROXY_TEXTURE_RECTANGLE,
                                       GL_PROXY_TEXTURE_CUBE_MAP,
                                       GL_PROXY_TEXTURE_CUBE_MAP_ARRAY,
                                       GL_PROXY_TEXTURE_2D_MULTISAMPLE,
                                       GL_PROXY_TEXTURE_2D_MULTISAMPLE_ARRAY};
  return std::ranges::count(kProxies, target) > 0;
}

/// By its name where the function has that parameter, and otherwise by its target.
Ref<Texture> texture_of(Tracker& tracker, const GlCall& call) {
  if (call.has("texture")) {
    Ref<Texture> texture = tracker.texture(call.get("texture"));
    if (!texture || texture->target == 0) throw Untrackable{"it names no texture that was bound or created"};
    return texture;
  }
  const Context& context = tracker.context();
  const TextureBinding& binding =
      texture_binding(tracker, context.attributes.active_unit, binding_target(call.get("target")));
  tracker.flow.needs(context.active_unit).needs(binding.cell);
  return binding.texture;
}

void choose_unit(Tracker& tracker, const GlCall& call) {
  Context& context = tracker.context();
  const auto unit = static_cast<std::uint32_t>(call[0] - GL_TEXTURE0);
  // The first use of a higher unit shows whether the driver has it.
  if (unit > context.highest_unit) tracker.flow.must_run();
  context.highest_unit = std::max(context.highest_unit, unit);
  context.attributes.active_unit = unit;
  tracker.sets(context.active_unit).rely();
}

void bind_in_unit(Tracker& tracker, std::uint32_t unit, std::uint32_t target, const Ref<Texture>& texture) {
  TextureBinding& binding = texture_binding(tracker, unit, target);
  binding.texture = texture ? texture : tracker.default_texture(target);
  tracker.sets(binding.cell).rely();
}

void bind_texture(Tracker& tracker, const GlCall& call) {
  const Ref<Texture> texture = tracker.texture(call[1]);
  if (texture && texture->target == 0) {
    texture->target = call[0];
    tracker.flow.must_run();
  }
  if (texture && texture->target != call[0]) throw Untrackable{"the texture has another target"};
  tracker.flow.needs(tracker.context().active_unit);
  bind_in_unit(tracker, tracker.context().attributes.active_unit, call[0], texture);
}

void bind_by_name(Tracker& tracker, std::uint32_t unit, std::uint64_t name) {
  tracker.must_succeed();
  if (const Ref<Texture> texture = tracker.texture(name)) return bind_in_unit(tracker, unit, texture->target, texture);
  for (const auto& [place, binding] : tracker.context().attributes.textures)
    if (place.first == unit) bind_in_unit(tracker, unit, place.second, nullptr);
}

void bind_texture_unit(Tracker& tracker, const GlCall& call) { bind_by_name(tracker, call[0], call[1]); }

void bind_textures(Tracker& tracker, const GlCall& call) {
  const auto names = call.call[2].items();
  for (std::size_t i = 0; i < count_of_bindings(call); ++i)
    bind_by_name(tracker, call[0] + i, i < names.size() ? names[i].integer() : 0);
}

void bind_image(Tracker& tracker, const GlCall& call) {
  tracker.must_succeed();
  tracker.context().images[call[0]] = {tracker.texture(call[1]), call.get("access") != GL_READ_ONLY};
}

void bind_images(Tracker& tracker, const GlCall& call) {
  tracker.must_succeed();
  const auto names = call.call[2].items();
  for (std::size_t i = 0; i < count_of_bindings(call); ++i) {
    const Ref<Texture> texture = i < names.size() ? tracker.texture(names[i].integer()) : nullptr;
    if (texture) tracker.flow.needs(texture->shapes);
    tracker.context().images[call[0] + i] = {texture};
  }
}

void set_parameter(Tracker& tracker, const GlCall& call) {
  Texture& texture = *texture_of(tracker, call);
  const Value& given = call.call[call.meaning.function->parameters.size() - 1];
  const std::int64_t name = call.get("pname");
  const double value = given.items().empty() ? given.number() : given.items()[0].number();
  tracker.flow.must_run();
  if (name == GL_TEXTURE_SPARSE_ARB) throw Untrackable{"the analysis does not follow sparse textures"};
  if (name == GL_GENERATE_MIPMAP && value != 0) texture.makes_own_mipmaps = true;
  if (name != GL_TEXTURE_BASE_LEVEL && name != GL_TEXTURE_MAX_LEVEL) return;
  const auto level = static_cast<std::int64_t>(value >= 0 && value < kMostLevels ? value : kMostLevels);
  (name == GL_TEXTURE_BASE_LEVEL ? texture.base_level : texture.max_level) = level;
  if (!tracker.context().attribute_stack.empty() || value < 0 ||
      (level < kMostLevels && static_cast<double>(level) != value))
    texture.are_levels_known = false;
  tracker.flow.rely();
}

Extent extent_in(const GlCall& call) {
  return {call.get_int("width"), call.get_int("height", 1), call.get_int("depth", 1)};
}

Extent halved(const Extent& extent, std::uint32_t target) {
  const auto half = [](std::int64_t side) { return side > 1 ? side / 2 : side; };
  return {half(extent.width), target == GL_TEXTURE_1D_ARRAY ? extent.height : half(extent.height),
          target == GL_TEXTURE_3D ? half(extent.depth) : extent.depth};
}

void shape_levels(Texture& texture, std::int64_t first, std::int64_t last, Shape shape) {
  for (std::int64_t level = first; level <= last; ++level, shape.extent = halved(shape.extent, texture.target))
    for (int face = 0; face < (texture.target == GL_TEXTURE_CUBE_MAP ? 6 : 1); ++face)
      texture.shape_of[{level, face}] = shape;
}

void define_storage(Tracker& tracker, const GlCall& call) {
  if (is_proxy(call.get("target"))) return;
  Texture& texture = *texture_of(tracker, call);
  tracker.must_succeed();
  texture.is_immutable = contains(call.name(), "Storage");
  texture.shape_of.clear();
  shape_levels(texture, 0, std::min(call.get_int("levels", 1), kMostLevels) - 1,
               {extent_in(call), call.get("internalformat")});
}

void define_view(Tracker& tracker, const GlCall& call) {
  const Ref<Texture> view = tracker.texture(call[0]);
  const Ref<Texture> origin = tracker.texture(call[2]);
  if (!view || !origin || view == origin) throw Untrackable{"it names no two textures"};
  tracker.must_succeed();
  view->target = call[1];
  view->origin = origin->origin ? origin->origin : origin;
}

void attach_buffer(Tracker& tracker, const GlCall& call) {
  const Ref<Buffer> buffer = texture_of(tracker, call)->buffer = tracker.buffer(call.get("buffer"));
  tracker.must_succeed();
  if (buffer) tracker.flow.needs(buffer->storage);
}

/// Reads what an upload or a copy takes its texels from, and tells whether that gives each of them a value.
bool read_source(Tracker& tracker, const GlCall& call, Content content) {
  if (!call.has("x")) {
    const Buffer* const buffer = tracker.bound_buffer(GL_PIXEL_UNPACK_BUFFER);
    if (call.name().starts_with("Clear")) return true;
    read_buffer(tracker.flow, buffer);
    return call.call[call.meaning.function->parameters.size() - 1].has_bytes() ||
           (buffer != nullptr && tracker.list_depth == 0);
  }
  read_framebuffer(tracker, content == Content::colour);
  const Extent extent = extent_in(call);
  return Area{call.get_int("x"), call.get_int("y"), extent.width, extent.height}.lies_in(
      extent_of(*tracker.context().read_framebuffer));
}

void follow_own_mipmaps(Flow& flow, Texture& texture) {
  if (!texture.makes_own_mipmaps) return;
  flow.reads(texture.all).changes(texture.all);
  std::erase_if(texture.shape_of, [&](const auto& entry) { return entry.first.first > 0; });
}

void define_image(Tracker& tracker, const GlCall& call) {
  if (is_proxy(call.get("target"))) return;
  Flow& flow = tracker.flow;
  const Surface surface{texture_of(tracker, call), call.get_int("level"), face_of(call.get("target"))};
  Texture& texture = *surface.texture;
  if (texture.is_immutable || texture.origin) throw Untrackable{"the texture is immutable"};
  const Shape shape{call.get("border") == 0 ? extent_in(call) : Extent{}, call.get("internalformat")};
  const Cell texels = level_cell(flow, texture.texels, surface.level, surface.layer);
  flow.rely();
  flow.replaces(level_cell(flow, texture.shapes, surface.level, surface.layer)).end_step();
  if (read_source(tracker, call, content_of(shape.format)))
    flow.replaces(texels);
  else
    flow.changes(texels);
  texture.shape_of[{surface.level, surface.layer.value_or(0)}] = shape;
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
  flow.needs(surface.texture->shapes);
  // Where the format is not known, a copy may be of any buffer.
  if (!pixels.is_exact && call.has("x")) read_framebuffer(tracker, false);
  if (!read_source(tracker, call, content) || !pixels.is_exact || content == Content::depth_and_stencil ||
      (has_box && !is_flat)) {
    flow.changes(pixels.cell);
  } else if (!has_box || area.covers(pixels.extent)) {
    flow.replaces(pixels.cell).rely();
  } else {
    const auto pair = [](std::int64_t high, std::int64_t low) {
      return static_cast<std::uint64_t>(high) << 32 | static_cast<std::uint32_t>(low);
    };
    flow.replaces_part(pixels.cell, {kRangeKey, pair(area.x, area.y), pair(area.width, area.height)}).rely();
  }
  follow_own_mipmaps(flow, *surface.texture);
}

void invalidate_texels(Tracker& tracker, const GlCall& call) {
  const Surface surface{texture_of(tracker, call), call.get_int("level")};
  tracker.flow.needs(surface.texture->shapes).changes(pixels_of(tracker.flow, surface).cell);
}

void copy_image(Tracker& tracker, const GlCall& call) {
  const auto surface_at = [&](std::size_t first) {
    Surface surface{
        call[first + 1] == GL_RENDERBUFFER ? tracker.renderbuffer(call[first]) : tracker.texture(call[first]),
        call[first + 2]};
    if (!surface.texture) throw Untrackable{"it names no image"};
    if (call[14] == 1 && has_layers(surface.texture->target)) surface.layer = call[first + 5];
    tracker.flow.needs(surface.texture->shapes);
    return surface;
  };
  const Surface source = surface_at(0);
  const Surface target = surface_at(6);
  const Pixels from = pixels_of(tracker.flow, source);
  const Pixels to = pixels_of(tracker.flow, target);
  tracker.flow.reads(from.cell);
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
    shape_levels(*texture, first, last, {halved(base.extent, texture->target), base.format});
    for (std::int64_t level = first; level <= last; ++level) flow.replaces(level_cell(flow, texture->shapes, level));
  }
  flow.end_step();
  flow.reads(level_cell(flow, texture->texels, texture->base_level));
  for (std::int64_t level = first; level <= last; ++level) flow.replaces(level_cell(flow, texture->texels, level));
}

void pack_texels(Tracker& tracker, const GlCall& call) {
  if (tracker.bound_buffer(GL_PIXEL_PACK_BUFFER) == nullptr) return;
  read_texture(tracker.flow, *texture_of(tracker, call));
  change_bytes(tracker.flow, tracker.bound_buffer(GL_PIXEL_PACK_BUFFER));
}

constexpr Rule kTextureRules[] = {
    {"ActiveTexture", choose_unit, ListMode::compiled},
    {"BindTexture", bind_texture, ListMode::compiled},
    {"BindTextureUnit", bind_texture_unit, ListMode::unsure},
    {"BindTextures", bind_textures, ListMode::unsure},
    {"BindImageTexture", bind_image, ListMode::unsure},
    {"BindImageTextures", bind_images, ListMode::unsure},
    {"TexParameter*", set_parameter, ListMode::compiled},
    {"TextureParameter[fi] TextureParameter*v TextureParameter*EXT", set_parameter, ListMode::unsure},
    {"TexStorage?D TextureStorage?D TextureStorage?DEXT TexStorage?DMultisample TextureStorage?DMultisample "
     "TexImage?DMultisample",
     define_storage, ListMode::unsure},
    {"TextureView", define_view, ListMode::unsure},
    {"TexBuffer TexBufferRange TextureBuffer TextureBufferRange", attach_buffer, ListMode::unsure},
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
    {"BindSampler BindSamplers SamplerParameter* PrioritizeTextures", always_run, ListMode::unsure},
};

}  // namespace

std::span<const Rule> texture_rules() { return kTextureRules; }

}  // namespace retrace::plan
