// Textures: bindings, parameters and storage; and samplers.
#include <algorithm>

#include "plan/textures.hpp"

namespace retrace::plan {
namespace {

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
    tracker.runs_if_cautious();
  }
  if (texture && texture->target != call[0]) throw Untrackable{"the texture has another target"};
  tracker.flow.needs(tracker.context().active_unit);
  bind_in_unit(tracker, tracker.context().attributes.active_unit, call[0], texture);
}

void bind_by_name(Tracker& tracker, std::uint32_t unit, std::uint64_t name) {
  tracker.runs_if_cautious();
  tracker.flow.rely();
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

void bind_image_at(Tracker& tracker, std::uint64_t unit, const ImageBinding& binding) {
  set_selector(tracker, {kImageKey, unit});
  if (binding.texture) tracker.flow.needs(binding.texture->shapes);
  tracker.context().images[unit] = binding;
}

void bind_image(Tracker& tracker, const GlCall& call) {
  bind_image_at(tracker, call[0], {tracker.texture(call[1]), call.get("access") != GL_READ_ONLY});
}

void bind_images(Tracker& tracker, const GlCall& call) {
  const auto names = call.call[2].items();
  for (std::size_t i = 0; i < count_of_bindings(call); ++i)
    bind_image_at(tracker, call[0] + i, {i < names.size() ? tracker.texture(names[i].integer()) : nullptr});
}

void bind_samplers(Tracker& tracker, const GlCall& call) {
  const std::size_t count = call.has("count") ? count_of_bindings(call) : 1;
  for (std::size_t i = 0; i < count; ++i) set_selector(tracker, {kSamplerKey, call[0] + i});
}

void set_sampler_parameter(Tracker& tracker, const GlCall& call) {
  tracker.biases_levels |= biases_levels(call[1]);
  configure(tracker, tracker.shared().samplers,
            {kParameterKey, static_cast<std::uint64_t>(call[0]), static_cast<std::uint64_t>(call[1])});
}

void set_parameter(Tracker& tracker, const GlCall& call) {
  Texture& texture = *texture_of(tracker, call);
  const Value& given = call.call[call.meaning.function->parameters.size() - 1];
  const std::int64_t name = call.get("pname");
  const double value = given.items().empty() ? given.number() : given.items()[0].number();
  configure(tracker, texture.parameters, {kParameterKey, static_cast<std::uint64_t>(name)}, texture.all);
  if (name == GL_TEXTURE_SPARSE_ARB) throw Untrackable{"the analysis does not follow sparse textures"};
  tracker.biases_levels |= biases_levels(name);
  if (name == GL_GENERATE_MIPMAP && value != 0) texture.makes_own_mipmaps = true;
  if (name != GL_TEXTURE_BASE_LEVEL && name != GL_TEXTURE_MAX_LEVEL) return;
  const auto level = static_cast<std::int64_t>(value >= 0 && value < kMostLevels ? value : kMostLevels);
  (name == GL_TEXTURE_BASE_LEVEL ? texture.base_level : texture.max_level) = level;
  if (!tracker.context().attribute_stack.empty() || value < 0 ||
      (level < kMostLevels && static_cast<double>(level) != value))
    texture.are_levels_known = false;
  tracker.flow.rely();
}

void define_storage(Tracker& tracker, const GlCall& call) {
  if (is_proxy(call.get("target"))) return;
  Texture& texture = *texture_of(tracker, call);
  tracker.runs_if_cautious();
  tracker.flow.changes(texture.all).rely();
  texture.is_immutable = contains(call.name(), "Storage");
  texture.shape_of.clear();
  shape_levels(texture, 0, std::min(call.get_int("levels", 1), kMostLevels) - 1,
               {.extent = extent_in(call), .format = call.get("internalformat"), .has_samples = call.has("samples")});
}

void define_view(Tracker& tracker, const GlCall& call) {
  const Ref<Texture> view = tracker.texture(call[0]);
  const Ref<Texture> origin = tracker.texture(call[2]);
  if (!view || !origin || view == origin) throw Untrackable{"it names no two textures"};
  tracker.must_succeed();
  tracker.flow.needs(origin->shapes);
  need_configured(tracker.flow, origin->parameters);
  view->target = call[1];
  view->origin = origin->origin ? origin->origin : origin;
}

void attach_buffer(Tracker& tracker, const GlCall& call) {
  Texture& texture = *texture_of(tracker, call);
  texture.buffer = tracker.buffer(call.get("buffer"));
  configure(tracker, texture.parameters, {kParameterKey, GL_TEXTURE_BUFFER}, texture.all);
  tracker.flow.rely();
  if (texture.buffer) tracker.flow.needs(texture.buffer->storage);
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
    {"BindSampler BindSamplers", bind_samplers, ListMode::unsure},
    {"SamplerParameter*", set_sampler_parameter, ListMode::unsure},
    {"PrioritizeTextures", run_if_cautious, ListMode::unsure},
};

}  // namespace

std::span<const Rule> texture_rules() { return kTextureRules; }

}  // namespace retrace::plan
