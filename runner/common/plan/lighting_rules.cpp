// Lights and materials. Mesa's glPopAttrib takes back what a colour did to the material only if other lighting state
// changed under that push. So there, even a change that is overwritten later matters.
#include <algorithm>

#include "plan/access.hpp"

namespace retrace::analysis {
namespace {

Flow& set_what_lighting_saves(Tracker& tracker, Cell cell) {
  if (std::ranges::any_of(tracker.context().attribute_stack, saves_following_material)) tracker.flow.must_run();
  return tracker.sets(cell);
}

void set_light_model(Tracker& tracker, const GlCall& call) { set_lighting(tracker, call.key()).rely(); }

void set_light(Tracker& tracker, const GlCall& call) {
  tracker.flow.reads(matrix_cell(tracker, GL_MODELVIEW));
  set_light_model(tracker, call);
}

/// What it sets depends on which of the material's colours follow the current colour.
void set_material(Tracker& tracker, const GlCall& call) {
  Context& context = tracker.context();
  join_batch(tracker);
  Key key = call.key();
  if ((context.attributes.switches & kColourMaterial) != 0) {
    // Within a primitive of a list, Mesa sets those colours too.
    const bool may_set_all = tracker.primitive && tracker.is_in_list();
    key.second |= (context.attributes.colour_material_mode * 2 + (may_set_all ? 2 : 1)) << 32;
  }
  const Cell material = tracker.flow.part(context.materials, key);
  hold_value(tracker, context.materials, material, GL_LIGHTING_BIT);
  set_what_lighting_saves(tracker, material).rely();
  tracker.flow.end_step();
}

void set_colour_material(Tracker& tracker, const GlCall& call) {
  Context& context = tracker.context();
  Attributes& attributes = context.attributes;
  const std::uint64_t mode = colour_material_mode_of(call[0], call[1]);
  // Mesa gives a colour that it holds to the old mode or only to the new one, by what else it has flushed since.
  if (context.episode.may_hold(context.colour) && (attributes.switches & kColourMaterial) != 0 &&
      mode != attributes.colour_material_mode)
    context.episode.doubt_that_it_was_set(tracker.flow.part(context.state, {kFollowingMaterialKey}));
  settle_colour_material(tracker);
  tracker.binds();
  attributes.colour_material_mode = mode;
  settle_colour_material(tracker);
}

constexpr Rule kLightingRules[] = {
    {"Light[fix] Light[fix]v", set_light, Listing::compiled, 2},
    {"LightModel[fix] LightModel[fix]v", set_light_model, Listing::compiled, 1},
    {"ShadeModel ProvokingVertex", set_light_model, Listing::compiled},
    {"Material[fix] Material[fix]v", set_material, Listing::vertex, 2},
    {"ColorMaterial", set_colour_material, Listing::compiled},
};

}  // namespace

bool saves_following_material(const SavedAttributes& saved) {
  return (saved.mask & GL_LIGHTING_BIT) != 0 && (saved.attributes.switches & kColourMaterial) != 0;
}

Flow& set_lighting(Tracker& tracker, const Key& key) {
  return set_what_lighting_saves(tracker, tracker.flow.part(tracker.context().lighting, key));
}

void settle_colour_material(Tracker& tracker, bool is_switched_on) {
  Context& context = tracker.context();
  Flow& flow = tracker.flow;
  if ((context.attributes.switches & kColourMaterial) == 0) return;
  const Cell material = flow.part(context.state, {kFollowingMaterialKey, context.attributes.colour_material_mode});
  flow.must_run();
  flow.reads(context.last_colour.value_or(context.colour));
  // Later on, Mesa passes on only those colours that differ from the one before.
  (is_switched_on ? tracker.sets(material) : flow.changes(tracker.in_scope(material))).end_step();
  // A material that Mesa still holds may come back over the colour.
  if (context.episode.may_hold(context.materials)) context.episode.doubt(tracker.in_scope(material));
}

std::span<const Rule> lighting_rules() { return kLightingRules; }

}  // namespace retrace::analysis
