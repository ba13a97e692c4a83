#pragma once

#include <span>
#include <string_view>

#include "model/function.hpp"
#include "plan/flow.hpp"

namespace retrace::plan {

class Tracker;
struct GlCall;

/// What becomes of a call between glNewList and glEndList.
enum class ListMode : std::uint8_t {
  immediate,
  compiled,
  vertex,  ///< Compiled, and allowed between glBegin and glEnd. A repeat with the same key adds nothing to the record.
  nested,  ///< Compiled, and allowed there too.
  unsure,
};

/// What some GL functions read and write.
struct Rule {
  /// Names without "gl", separated by spaces, as shell patterns. An alias follows the function that it stands for.
  std::string_view functions;
  void (*follow)(Tracker&, const GlCall&);
  ListMode list_mode = ListMode::immediate;
  /// How many leading arguments tell which piece of state the call sets.
  std::uint8_t key_arguments = 0;
  /// Not 0: all of the functions, and of other rules with this number, set the same state.
  std::uint8_t family = 0;
};

/// Estimates for Flow::costs.
constexpr std::uint64_t kRenderCost = 20'000, kVertexCost = 30, kLinkCost = 1'000'000;

/// A function of a trace with its rule.
struct FunctionRule {
  const Rule* rule = nullptr;  ///< Null where there is none.
  const Function* function = nullptr;
  std::uint32_t kind = 0;  ///< For keys: the same for functions that set the same state.
  bool has_names = false;  ///< Of objects, in its parameters or its result.
};

FunctionRule rule_of(std::string_view function);

/// The kinds of keys that are not the `kind` of a function.
enum KeyKind : std::uint32_t {
  kNoFamily,
  kColourFamily,
  kNormalFamily,
  kTexCoordFamily,
  kMultiTexCoordFamily,
  kAttributeFamily,
  kSwitchFamily,
  kArraySwitchFamily,
  kLevelKey,
  kLayerKey,
  kAspectKey,
  kRangeKey,
  kMatrixKey,
  kBindingKey,
  kScopeKey,
  kListKey,
  kSwapKey,
  kFollowingMaterialKey,
  kSelectorsKey,
  kTargetKey,
  kIndexedTargetKey,
  kVertexArrayKey,
  kClientUnitKey,
  kPixelStoreKey,
  kHintKey,
  kSamplerKey,
  kImageKey,
  kFeedbackKey,
  kQueryKey,
  kGroupKey,
  kLockKey,
  kParameterKey,
  kFirstFunctionKey,
};

/// A call with its meaning. It lives while a rule follows it.
struct GlCall {
  const Call& call;
  const FunctionRule& meaning;

  std::int64_t operator[](std::size_t index) const { return call[index].integer(); }
  /// These find a parameter by its name in gl.xml, so one rule serves the bound and the named form of a function.
  bool has(std::string_view parameter) const { return meaning.function->index_of(parameter) >= 0; }
  const Value& value(std::string_view parameter) const { return call[meaning.function->index_of(parameter)]; }
  std::int64_t get(std::string_view parameter, std::int64_t absent = 0) const {
    const int index = meaning.function->index_of(parameter);
    return index < 0 ? absent : (*this)[index];
  }
  /// A GLint or a GLsizei, as the driver sees it.
  std::int64_t get_int(std::string_view parameter, std::int64_t absent = 0) const {
    return static_cast<std::int32_t>(get(parameter, absent));
  }
  /// Of the function that this one stands for, without "gl".
  std::string_view name() const { return meaning.function->canonical().name + 2; }

  Key key() const {
    const int count = meaning.rule->key_arguments;
    return {meaning.kind, count > 0 ? static_cast<std::uint32_t>((*this)[0]) : 0,
            count > 1 ? static_cast<std::uint32_t>((*this)[1]) : 0};
  }
};

/// Each is in the file of its name. Earlier rules win.
std::span<const Rule> buffer_rules();
std::span<const Rule> framebuffer_rules();
std::span<const Rule> list_rules();
std::span<const Rule> name_rules();
std::span<const Rule> program_rules();
std::span<const Rule> render_rules();
std::span<const Rule> stack_rules();
std::span<const Rule> state_rules();
std::span<const Rule> sync_rules();
std::span<const Rule> texel_rules();
std::span<const Rule> texture_rules();
std::span<const Rule> vertex_rules();

/// For calls that always run, and that change nothing of which the analysis keeps track.
void always_run(Tracker& tracker, const GlCall& call);
/// For cheap calls that run in a cautious plan, and otherwise only where a name or a label rests on them.
void run_if_cautious(Tracker& tracker, const GlCall& call);
void has_no_effect(Tracker& tracker, const GlCall& call);

}  // namespace retrace::plan
