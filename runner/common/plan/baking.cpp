#include "plan/baking.hpp"

#include <algorithm>

#include "plan/access.hpp"
#include "plan/formats.hpp"

namespace retrace::plan {
namespace {

template <class Object>
std::uint64_t name_in(const Names<Object>& names, const Ref<Object>& object) {
  const auto found = std::ranges::find(names, object, &Names<Object>::value_type::second);
  return found != names.end() ? found->first : 0;
}

template <class Object>
std::map<std::uint64_t, Ref<Object>> drawn_among(const Names<Object>& names) {
  std::map<std::uint64_t, Ref<Object>> drawn;
  for (const auto& [name, object] : names)
    if (object->is_drawn) drawn[name] = object;
  return drawn;
}

class Survey {
 public:
  Survey(Tracker& tracker, const Call& call) : tracker_(tracker), context_(tracker.context()), call_(call.number) {
    const ShareGroup& shared = tracker.shared();
    around_ = {.thread = call.thread, .pixel_store = context_.pixel_store};
    for (const GLenum target : {GL_ARRAY_BUFFER, GL_PIXEL_UNPACK_BUFFER})
      around_.bindings[target] = name_in(shared.buffers, context_.buffers[target]);
    for (const auto& [place, binding] : context_.attributes.textures)
      if (place.first == context_.attributes.active_unit)
        around_.bindings[place.second] = name_in(shared.textures, binding.texture);
    around_.bindings[GL_DRAW_FRAMEBUFFER] = name_in(context_.framebuffers, context_.draw_framebuffer);
    around_.bindings[GL_READ_FRAMEBUFFER] = name_in(context_.framebuffers, context_.read_framebuffer);
    for (const auto& [capability, bit, group] : kCapabilities)
      if ((context_.attributes.switches & bit & (kScissorTest | kDiscard)) != 0) around_.switches.push_back(capability);
  }

  std::vector<Bakeable> run() {
    const ShareGroup& shared = tracker_.shared();
    for (const auto& [name, buffer] : drawn_among(shared.buffers)) add_buffer(name, *buffer);
    for (const auto& [name, texture] : drawn_among(shared.textures))
      add_image({"texture", name}, Contents::Kind::texture, texture);
    // The others take their contents by a blit.
    if (context_.is_es && context_.major_version < 3) return std::move(found_);
    for (const auto& [name, renderbuffer] : drawn_among(shared.renderbuffers))
      add_image({"renderbuffer", name}, Contents::Kind::renderbuffer, renderbuffer);
    if (context_.drawable && context_.drawable->back->is_drawn)
      add_image({"the window's colour"}, Contents::Kind::window, context_.drawable->back);
    return std::move(found_);
  }

 private:
  void add_buffer(std::uint64_t name, const Buffer& buffer) {
    if (buffer.mapped_at || !buffer.takes_uploads || buffer.size <= 0) return;
    tracker_.flow.needs(buffer.storage);
    const Contents contents{.call = call_, .name = name, .size = static_cast<std::uint64_t>(buffer.size)};
    add({"buffer", name}, ObjectClass::buffer, {{buffer.size, 0}}, {{contents, buffer.bytes}});
  }

  void add_image(const Label& label, Contents::Kind kind, const Ref<Texture>& texture) {
    if (texture->origin || texture->buffer || texture->makes_own_mipmaps) return;
    const bool is_cube = texture->target == GL_TEXTURE_CUBE_MAP;
    constexpr std::uint32_t kTargets[] = {GL_TEXTURE_2D, GL_TEXTURE_RECTANGLE, GL_TEXTURE_CUBE_MAP,
                                          GL_TEXTURE_3D, GL_TEXTURE_2D_ARRAY,  GL_TEXTURE_CUBE_MAP_ARRAY};
    if (kind == Contents::Kind::texture && std::ranges::count(kTargets, texture->target) == 0) return;

    std::vector<Bakeable::Piece> pieces;
    for (auto [place, shape] : texture->shape_of) {
      const auto [level, face] = place;
      if (kind == Contents::Kind::window) shape.format = GL_RGBA8;
      const Format* const format = format_of(context_.is_es ? shape : Shape{.format = shape.format});
      const auto [width, height, depth] = shape.extent;
      if (format == nullptr || (shape.has_samples && context_.is_es) || std::min({width, height, depth}) <= 0 ||
          std::max({width, height, depth}) > UINT16_MAX)
        return;
      const Contents contents{
          .call = call_,
          .kind = kind,
          .name = label.name,
          .target = is_cube ? static_cast<GLenum>(GL_TEXTURE_CUBE_MAP_POSITIVE_X + face) : texture->target,
          .level = static_cast<int>(level),
          .width = static_cast<int>(width),
          .height = static_cast<int>(height),
          .depth = static_cast<int>(depth),
          .internal_format = format->internal,
          .format = format->format,
          .type = format->type,
          .size = static_cast<std::uint64_t>(width * height * depth * format->bytes)};
      pieces.push_back({contents, level_cell(tracker_.flow, texture->texels, level)});
    }
    if (pieces.empty()) return;
    tracker_.flow.needs(texture->shapes).needs(context_.active_unit).needs(context_.bindings);
    if (kind != Contents::Kind::texture) {
      tracker_.flow.needs(context_.output_state);
      need_configured(tracker_.flow, context_.window_to_draw->state);
    }
    add(label, kind == Contents::Kind::texture ? ObjectClass::texture : ObjectClass::renderbuffer, shape_of({texture}),
        std::move(pieces));
  }

  void add(const Label& label, ObjectClass object_class, const Shape& shape, std::vector<Bakeable::Piece> pieces) {
    need_selectors(tracker_);
    if (const Lifetime* const lifetime = lifetime_of(tracker_, object_class, label.name))
      tracker_.flow.needs_call(lifetime->made);
    for (const Bakeable::Piece& piece : pieces) tracker_.flow.hides(piece.cell);
    found_.push_back({{name_of(label), text_of(shape), {}, around_}, std::move(pieces), tracker_.flow.take_root()});
  }

  Tracker& tracker_;
  Context& context_;
  CallNumber call_;
  BoundState around_;
  std::vector<Bakeable> found_;
};

}  // namespace

std::vector<Bakeable> bakeable_objects(Tracker& tracker, const Call& call) {
  const Context& context = tracker.context();
  return context.condition || context.feedback->is_active ? std::vector<Bakeable>() : Survey(tracker, call).run();
}

}  // namespace retrace::plan
