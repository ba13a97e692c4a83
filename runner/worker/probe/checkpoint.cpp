#include "probe/checkpoint.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace retrace {
namespace {

/// The names in the last argument, or in the result.
std::vector<std::uint64_t> names_in(const Value& value) {
  std::vector<std::uint64_t> names;
  for (const Value& item : value.has_items() ? value.items() : std::span(&value, 1)) names.push_back(item.integer());
  return names;
}

ObjectClass class_deleted_by(const Function& function) {
  return std::string_view(function.name).starts_with("glDelete") && !function.parameters.empty()
             ? function.parameters.back().object_class
             : ObjectClass::none;
}

std::pair<ObjectClass, std::vector<std::uint64_t>> names_created_by(const Call& call, const Function& function) {
  if (!function.parameters.empty() && function.parameters.back().role == Role::new_names) {
    return {function.parameters.back().object_class, names_in(call[function.parameters.size() - 1])};
  }
  if (function.result_class == ObjectClass::none) return {};
  return {function.result_class, names_in(call.result)};
}

void delete_real(ObjectClass object_class, std::uint64_t real) {
  const auto name = static_cast<GLuint>(real);
  switch (object_class) {
    // clang-format off
    case ObjectClass::buffer: return glDeleteBuffers(1, &name);
    case ObjectClass::texture: return glDeleteTextures(1, &name);
    case ObjectClass::renderbuffer: return glDeleteRenderbuffers(1, &name);
    case ObjectClass::sampler: return glDeleteSamplers(1, &name);
    case ObjectClass::program: return glDeleteProgram(name);
    case ObjectClass::shader: return glDeleteShader(name);
    case ObjectClass::sync: return glDeleteSync(reinterpret_cast<GLsync>(real));
    case ObjectClass::framebuffer: return glDeleteFramebuffers(1, &name);
    case ObjectClass::vertex_array: return glDeleteVertexArrays(1, &name);
    case ObjectClass::query: return glDeleteQueries(1, &name);
    case ObjectClass::transform_feedback: return glDeleteTransformFeedbacks(1, &name);
    case ObjectClass::pipeline: return glDeleteProgramPipelines(1, &name);
    default: return;
      // clang-format on
  }
}

}  // namespace

Checkpoint::Checkpoint(GlReplayer& replayer) : replayer_(replayer), threads_(replayer.windows().threads()) {}

bool Checkpoint::leaves_unchanged(const std::vector<Call>& frame) {
  std::set<std::pair<ObjectClass, std::uint64_t>> created;
  int attribute_depth = 0;
  for (const Call& call : frame) {
    attribute_depth += call.name() == "glPushAttrib" ? 1 : call.name() == "glPopAttrib" ? -1 : 0;
    if (attribute_depth < 0 || call.name() == "glDeleteLists") return false;
    const Function* function = find_function(call.name());
    if (function == nullptr) continue;
    const auto [made, names] = names_created_by(call, *function);
    for (const std::uint64_t name : names) created.emplace(made, name);
    // Deleting an object also unbinds it, and syncs and queries are bound nowhere.
    const ObjectClass deleted = class_deleted_by(*function);
    if (deleted == ObjectClass::none || deleted == ObjectClass::sync || deleted == ObjectClass::query) continue;
    for (const std::uint64_t name : names_in(call[function->parameters.size() - 1])) {
      if (name != 0 && !created.contains({deleted, name})) return false;
    }
  }
  return true;
}

std::string Checkpoint::obstacle_in(std::span<const Call> frame, const Windows& windows) {
  if (windows.has_front_buffers()) return "what is drawn to a front buffer cannot be taken back";
  WindowDecoder decoder;
  for (const Call& call : frame) {
    const WindowEvent event = is_window_system_function(call.name()) ? decoder.decode(call) : window::Nothing{};
    const bool is_harmless =
        std::holds_alternative<window::Nothing>(event) || std::holds_alternative<window::Swap>(event) ||
        std::holds_alternative<window::SizeTold>(event) || std::holds_alternative<window::MakeCurrent>(event);
    if (!is_harmless || call.name() == "glAccum")
      return fmt::format("call {} ({}) cannot be taken back", call.number, call.name());
  }
  return "";
}

bool Checkpoint::is_new(ObjectClass object_class, std::uint64_t real) const {
  const Context* context = replayer_.context();
  return std::any_of(created_.begin(), created_.end(), [&](const Object& object) {
    const Context* maker = object.where.context.get();
    return object.object_class == object_class && object.real == real &&
           (is_shared(object_class) ? maker->group == context->group : maker == context);
  });
}

void Checkpoint::delete_only_new(const Call& call, const Function& function, ObjectClass declared) {
  Context& context = *replayer_.context();
  for (const std::uint64_t traced : names_in(call[function.parameters.size() - 1])) {
    const ObjectClass object_class = context.group->settle(declared, traced);
    const std::uint64_t real = context.real_name(object_class, traced);
    if (!is_new(object_class, real)) {
      spared_.push_back({replayer_.windows().current(), object_class, traced, real});
      continue;
    }
    std::erase_if(created_,
                  [&](const Object& object) { return object.object_class == object_class && object.real == real; });
    if (object_class == ObjectClass::buffer) replayer_.mappings().remove(context.group.get(), real);
    delete_real(object_class, real);
  }
}

void Checkpoint::before(Step& step) {
  prepare(step.call);
  const Function* function = replayer_.function_of(step.call);
  replayer_.windows().enter_thread(step.call.thread);
  if (function == nullptr || replayer_.context() == nullptr) return;
  const ObjectClass deleted = class_deleted_by(*function);
  step.is_skipped = deleted != ObjectClass::none || step.call.name() == "glDeleteLists";
  if (deleted != ObjectClass::none) delete_only_new(step.call, *function, deleted);
}

void Checkpoint::after(const Step& step) {
  const Call& call = step.call;
  const Function* function = replayer_.function_of(call);
  Context* context = replayer_.context();
  if (function == nullptr || context == nullptr) return;
  const auto [made, names] = names_created_by(call, *function);
  for (const std::uint64_t traced : names) {
    created_.push_back({replayer_.windows().current(), made, traced, context->real_name(made, traced)});
  }
}

void Checkpoint::rewind() {
  const OptionalWork optional = work();
  Windows& windows = replayer_.windows();
  const auto in_each = [&](auto& entries, const auto& work) {
    for (auto first = entries.rbegin(); first != entries.rend();) {
      const auto last =
          std::find_if(first, entries.rend(), [&](const auto& entry) { return entry.where != first->where; });
      windows.borrow(first->where, [&] {
        const OwnCalls own(*first->where.context);
        std::for_each(first, last, work);
      });
      first = last;
    }
  };
  in_each(created_, [&](const Object& object) {
    if (object.object_class == ObjectClass::buffer)
      replayer_.mappings().remove(object.where.context->group.get(), object.real);
    delete_real(object.object_class, object.real);
  });
  in_each(spared_, [](const Object& object) {
    object.where.context->names(object.object_class).set(object.traced, object.real);
  });
  in_each(saved_, [](const Saved& saved) { saved.put_back(); });
  created_.clear();
  spared_.clear();
  windows.set_threads(threads_);
}

}  // namespace retrace
