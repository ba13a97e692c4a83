#include "gl/gl_replayer.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/text.hpp"
#include "gl/attachments.hpp"
#include "gl/stand_ins.hpp"

namespace retrace {

GlReplayer::GlReplayer(const WindowSystem& system, const ReplayTask& task, WindowHistory history,
                       std::function<void(const Context&)> on_new_context)
    : system_(system),
      shared_{task.spec, Messages(task.check_every_call),
              Windows(system, task, std::move(history),
                      {.on_new_context =
                           [this, tell = std::move(on_new_context)](Context& context) {
                             shared_.messages.watch(context);
                             tell(context);
                           },
                       .warn = [this](const std::string& text) { shared_.messages.add("warning", text); }}),
              Failures(task.find_spoilers), SharedImages(system)},
      window_decoder_(shared_.windows.rules()) {}

void GlReplayer::run(const Call& call) {
  shared_.messages.enter(&call);
  shared_.images.has_fake_calls |= call.fake;
  try {
    shared_.windows.enter_thread(call.thread);
    const Function* watched = shared_.failures.is_wanted() && context() != nullptr ? function_of(call) : nullptr;
    if (watched != nullptr) shared_.failures.before(call, *watched, *context());
    dispatch(call);
    if (watched != nullptr) shared_.failures.after(call, *watched, *context(), shared_.messages);
  } catch (const Error& error) {
    shared_.messages.enter(nullptr);
    throw Error(call.place(), error.cause());
  }
  shared_.messages.enter(nullptr);
}

void GlReplayer::leave_out(const Call& call) {
  // Swaps are the only calls of a window system that are ever left out.
  if (function_of(call) == nullptr && is_window_system_function(call.name())) shared_.windows.leave_out_swap();
}

const Function* GlReplayer::function_of(const Call& call) { return functions_.get(call, find_function); }

void GlReplayer::dispatch(const Call& call) {
  const std::size_t index = call.signature->index;
  if (index >= bindings_.size()) bindings_.resize(index + 1);
  Binding& binding = bindings_[index];
  if (binding.kind == Binding::Kind::unsettled) [[unlikely]]
    binding = settle(call);

  switch (binding.kind) {
    case Binding::Kind::skipped:
      return;
    case Binding::Kind::window_system:
      return run_window_system_call(call);
    case Binding::Kind::integer_query:
      return compare_samples(call);
    case Binding::Kind::copy_memory:
      return copy_memory(call);
    case Binding::Kind::allocate_memory:
      return allocate_memory(call);
    default:
      return run_gl_call(call, binding);
  }
}

void GlReplayer::run_gl_call(const Call& call, const Binding& binding) {
  Context* current = context();
  if (current == nullptr)
    return void(shared_.messages.add("warning", "no context is current, so the call does nothing"));
  if (binding.lack) shared_.failures.add(*binding.lack, call);
  if (binding.kind == Binding::Kind::lacking) return;
  if (binding.may_grow_window) shared_.windows.grow_at(call.number);
  if (const auto& window = shared_.windows.current().draw; window && binding.function->render != Render::none)
    window->is_blank = false;
  shared_.scratch.reset();
  if (binding.dropped_argument || !binding.limits.are_safe(call)) [[unlikely]]
    return run_fitted(call, binding);
  invoke(call, binding);
}

void GlReplayer::run_fitted(Call call, const Binding& binding) {
  std::vector<Value> arguments(call.arguments.begin(), call.arguments.end());
  if (const auto dropped = binding.dropped_argument; dropped && *dropped < arguments.size())
    arguments.erase(arguments.begin() + static_cast<std::ptrdiff_t>(*dropped));
  call.arguments = arguments;
  Invocation recorded(call, *binding.function, binding.entry, *context(), shared_);
  const std::optional<std::vector<Value>> fitted = binding.limits.fit(recorded);
  if (!fitted) return;
  call.arguments = *fitted;
  invoke(call, binding);
}

void GlReplayer::invoke(const Call& call, const Binding& binding) {
  Context& current = *context();
  Invocation invocation(call, *binding.function, binding.entry, current, shared_);
  if (current.attached_image.target != 0 && shared_.images.take_snapshot(invocation)) return;
  ShareGroup& group = *current.group;
  if (!group.unrecorded_maps.empty()) group.unrecorded_maps.check(invocation);
  const bool uses_copies = !group.aligned_copies.empty() && runs_shaders(*binding.function);
  if (uses_copies) group.aligned_copies.fill(current);
  binding.handler != nullptr ? binding.handler(invocation) : void(invocation.run());
  if (uses_copies) group.aligned_copies.write_back(current);
}

GlReplayer::Binding GlReplayer::settle(const Call& call) {
  using Kind = Binding::Kind;
  const std::string& name = call.name();
  if (is_window_system_function(name)) return {Kind::window_system};
  if (name == "memcpy") return {Kind::copy_memory};
  if (name == "malloc") return {Kind::allocate_memory};
  if (name == "glGetIntegerv") return {Kind::integer_query};
  const Function* function = function_recorded_as(name);
  if (function == nullptr) {
    if (name.starts_with("glGet") || name == "glBufferRegionEnabled" || name == "glAddSwapHintRectWIN") {
      return {Kind::skipped};
    }
    if (name.starts_with("gl")) {
      fail(
          "cannot be replayed: it is newer than the gl.xml that retrace was built with, or else no function of OpenGL; "
          "build retrace with -DRETRACE_GL_XML=FILE and a current gl.xml from Khronos");
    }
    fail("cannot be replayed: it is no function of OpenGL, OpenGL ES, GLX, EGL, WGL or CGL");
  }
  if (function->treatment == Treatment::skip) return {Kind::skipped};
  if (function->treatment == Treatment::unsupported) fail("cannot be replayed: {}", function->reason);
  if (context() == nullptr) return {};

  const Features& features = context()->features;
  const std::optional<PlainerFunction> plainer = plainer_multisampling(*function, features);
  if (plainer) {
    shared_.messages.add("warning", fmt::format("the driver lacks it, so {} stands in", plainer->function->name));
    function = plainer->function;
  }
  void* entry = find_entry(*function, features);
  if (entry == nullptr && function->treatment == Treatment::optional) return {Kind::skipped};
  Binding binding{Kind::gl, function, entry, handlers_.find(*function),
                  function->render == Render::blit || contains(name, "Viewport")};
  binding.limits = ArgumentLimits(*function);
  if (plainer) binding.dropped_argument = plainer->dropped_argument;
  // The snapshot that follows stands in for an image where need be.
  if (entry != nullptr || name == "glEGLImageTargetTexture2DOES") return binding;

  // The call may have been refused in the recording too, so the driver gets to say what becomes of it. Without any
  // entry point, eglretrace goes on unless the application needs a result.
  const std::string lack = fmt::format("the driver ({}) lacks it; it comes with {}", name_of(features.profile),
                                       join(split(function->providers, ' '), " or "));
  binding.entry = system_.find_function(function->name);
  if (binding.entry == nullptr && !call.result.is_null()) fail("cannot be replayed: {}", lack);
  if (binding.entry == nullptr) binding.kind = Kind::lacking;
  binding.lack = shared_.messages.add("warning", binding.entry == nullptr ? lack + ", so it was left out" : lack);
  return binding;
}

void* GlReplayer::find_entry(const Function& function, const Features& features) const {
  // EGL hands out a stub that does nothing for any name at all, so the versions and extensions decide.
  const auto offered = [&](const Function& candidate) {
    return features.offers_any(candidate.providers) ? system_.find_function(candidate.name) : nullptr;
  };
  if (void* entry = offered(function)) return entry;
  for (const Function& alias : all_functions()) {
    if (void* entry = alias.canonical_index == function.canonical_index ? offered(alias) : nullptr) return entry;
  }
  return nullptr;
}

void GlReplayer::run_window_system_call(const Call& call) {
  const WindowEvent event = window_decoder_.decode(call);
  shared_.windows.apply(event);
  if (const auto* made = std::get_if<window::CreateImage>(&event))
    shared_.images.create(*made, shared_.windows.find_context(made->context));
  if (const auto* gone = std::get_if<window::DestroyImage>(&event)) shared_.images.destroy(gone->image);
  if (const auto* font = std::get_if<window::UseFont>(&event)) note_missing_font(call, *font);
  const auto finish = [this] {
    if (context() != nullptr && !context()->in_begin_end) glFinish();
  };
  if (call.name().starts_with("eglCreateSync"))
    fence_makers_[call.result.integer()] = shared_.windows.current().context;
  if (call.name().starts_with("eglDestroySync")) fence_makers_.erase(call[1].integer());
  const bool has_waited = waited_for_rendering(call);
  if (has_waited) finish();
  if (!has_waited && !call.name().starts_with("eglWaitSync")) return;
  // The fence may stand in the commands of another context.
  const auto fence = fence_makers_.extract(call[1].integer());
  const auto maker = fence ? fence.mapped().lock() : nullptr;
  for (const Current& other : maker&& maker.get() != context() ? shared_.windows.contexts() : std::vector<Current>()) {
    if (other.context == maker) shared_.windows.borrow(other, finish);
  }
}

void GlReplayer::note_missing_font(const Call& call, const window::UseFont& font) {
  if (context() == nullptr || context()->group->missing_glyphs.were_recorded(call)) return;
  const std::size_t message = shared_.messages.add(
      "warning", "the trace does not hold the glyphs of this font, so text that is drawn with it is missing");
  context()->group->missing_glyphs.add(font, message);
}

/// eglretrace's rules ignore the answer, but it explains why every edge differs.
void GlReplayer::compare_samples(const Call& call) {
  if (call[0].integer() != GL_SAMPLES || call[1].items().empty()) return;
  const Current& current = shared_.windows.current();
  const std::int64_t recorded = call[1].items()[0].integer();
  if (recorded < 2 || !current.draw || current.context->visual.samples > 0 || current.context->in_begin_end) return;
  if (bound_draw_framebuffer(current.context->features) != 0) return;
  if (current.context->visual.lost_samples == 0) shared_.windows.warn_of_lost_samples(recorded);
}

void GlReplayer::copy_memory(const Call& call) {
  const std::string_view source = call[1].bytes();
  const auto size = static_cast<std::uint64_t>(call[2].integer());
  if (size == 0) return;
  if (source.size() < size) fail("`src` holds {} bytes, and the call reads {}", source.size(), size);
  char* target = shared_.mappings.translate(call[0].integer(), size);
  if (target != nullptr) {
    const CodeOwner in(CodeOwner::driver);  // It gave the address.
    std::memcpy(target, source.data(), size);
    if (const auto* mapping = shared_.mappings.holding(call[0].integer()); mapping->group != nullptr)
      mapping->group->unrecorded_maps.note_write(mapping->buffer);
  } else if (shared_.mappings.has_seen_coherent) {
    shared_.messages.add("warning", "no buffer is mapped at the address, so the write was left out");
  } else {
    fail("writes to {:#x}, where no buffer is mapped", call[0].bits);
  }
}

void GlReplayer::allocate_memory(const Call& call) {
  constexpr std::uint64_t kLargest = std::uint64_t{1} << 31;
  const auto size = static_cast<std::uint64_t>(call[0].integer());
  if (size > kLargest) fail("allocates {} bytes, and the limit is {}", size, kLargest);
  auto memory = std::make_shared<std::vector<char>>();
  char* start = page_aligned(*memory, size);
  shared_.mappings.add(call.result.integer(), {.real = start, .size = size, .owned = std::move(memory)});
}

}  // namespace retrace
