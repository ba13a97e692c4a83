#include "gl/gl_replayer.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/text.hpp"
#include "gl/attachments.hpp"

namespace retrace {
namespace {

/// apitrace also records a few functions that gl.xml lacks. Most do the work of one that it has.
const Function* function_or_stand_in(const std::string& name) {
  constexpr std::pair<std::string_view, std::string_view> kStandIns[] = {
      {"glBlendEquationSeparateATI", "glBlendEquationSeparate"},
      {"glFinishRenderAPPLE", "glFinish"},
      {"glFlushRenderAPPLE", "glFlush"},
      {"glSwapAPPLE", "glFlush"},
      {"glPNTrianglesfATIX", "glPNTrianglesfATI"},
      {"glPNTrianglesiATIX", "glPNTrianglesiATI"}};
  if (const Function* function = find_function(name)) return function;
  for (const auto& [recorded, stand_in] : kStandIns) {
    if (name == recorded) return find_function(stand_in);
  }
  constexpr std::string_view kAngle = "ANGLE";
  return name.ends_with(kAngle) ? find_function(name.substr(0, name.size() - kAngle.size()) + "EXT") : nullptr;
}

bool leaves_immediate_data(const std::string& name) {
  const auto matches = [&](const char* pattern) { return matches_glob(name, pattern); };
  return std::ranges::any_of(
      std::array{"glEnd", "glRect*", "glEvalMesh*", "glCallList*", "glColor[34P]*", "glMaterial*", "glNormal[3P]*",
                 "gl*TexCoord[1-4P]*", "glSecondaryColor[3P]*", "glFogCoord[df]*", "glEdgeFlag*",
                 "glVertexAttrib[1-4]*", "glVertexAttrib[ILP][1-4]*"},
      matches);
}

}  // namespace

GlReplayer::GlReplayer(Display& display, Settings settings)
    : display_(display),
      settings_(std::move(settings)),
      shared_{Messages(settings_.check_every_call), Windows(display, window_settings()), settings_.coherent_as_flush} {}

Windows::Settings GlReplayer::window_settings() {
  const auto watch = [this](Context& context) {
    shared_.messages.watch(context);
    if (settings_.on_new_context) settings_.on_new_context(context);
  };
  const auto warn = [this](const std::string& text) { shared_.messages.add("warning", text); };
  return {settings_.width,         settings_.height,        settings_.check_every_call, watch, warn,
          settings_.single_thread, settings_.window_samples};
}

void GlReplayer::run(const Call& call) {
  shared_.messages.enter(&call);
  try {
    dispatch(call);
  } catch (const Error& error) {
    shared_.messages.enter(nullptr);
    throw Error(call.place(), error.cause());
  }
  shared_.messages.enter(nullptr);
}

bool GlReplayer::run_planned(const Call& call, bool is_relied_on) {
  const std::uint64_t errors = shared_.messages.error_count();
  run(call);
  return !is_relied_on || (shared_.messages.error_count() == errors && !has_dropped_pixels(call));
}

/// At an invalid raster position, Mesa draws nothing, and may lose the current colour by any of its earlier calls.
bool GlReplayer::has_dropped_pixels(const Call& call) const {
  if (call.name() != "glDrawPixels" && call.name() != "glCopyPixels") return false;
  const Context* current = context();
  if (current == nullptr || current->in_begin_end || !current->features.is_compatibility()) return false;
  const OwnCalls own(*current);
  GLint is_valid = GL_TRUE;
  glGetIntegerv(GL_CURRENT_RASTER_POSITION_VALID, &is_valid);
  return is_valid == GL_FALSE;
}

void GlReplayer::leave_out(const Call& call) {
  if (has_immediate_data_) flush_immediate_data();
  // Swaps are the only calls of a window system that are ever left out.
  if (function_of(call) == nullptr && is_window_system_function(call.name())) shared_.windows.leave_out_swap();
}

/// Mesa holds such data back until a draw or a change of state. Without the calls that were left out, it would apply a
/// colour or a material on top of a later glPopAttrib or glColorMaterial. These two queries make it deliver them.
void GlReplayer::flush_immediate_data() {
  const Context* current = context();
  has_immediate_data_ = false;
  if (current == nullptr || current->is_busy() || !current->features.is_compatibility()) return;
  const OwnCalls own(*current);
  GLfloat colour[4];
  glGetFloatv(GL_CURRENT_COLOR, colour);
  glIsList(0);
}

const Function* GlReplayer::function_of(const Call& call) {
  const std::size_t index = call.signature->index;
  if (index >= functions_.size()) functions_.resize(index + 1);
  if (!functions_[index]) functions_[index] = find_function(call.name());
  return *functions_[index];
}

void GlReplayer::dispatch(const Call& call) {
  const std::size_t index = call.signature->index;
  if (index >= bindings_.size()) bindings_.resize(index + 1);
  Binding& binding = bindings_[index];
  shared_.windows.enter_thread(call.thread);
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
      break;
  }
  Context* current = context();
  if (current == nullptr) return shared_.messages.add("warning", "no context is current, so the call does nothing");
  has_immediate_data_ |= binding.leaves_immediate_data;
  shared_.scratch.reset();
  Invocation invocation(call, *binding.function, binding.entry, *current, shared_);
  if (binding.handler != nullptr) {
    binding.handler(invocation);
  } else {
    invocation.run();
  }
  shared_.messages.check(*current);
}

GlReplayer::Binding GlReplayer::settle(const Call& call) {
  using Kind = Binding::Kind;
  const std::string& name = call.name();
  if (is_window_system_function(name)) return {Kind::window_system};
  if (name == "memcpy") return {Kind::copy_memory};
  if (name == "malloc") return {Kind::allocate_memory};
  if (name == "glGetIntegerv") return {Kind::integer_query};
  const Function* function = function_or_stand_in(name);
  if (function == nullptr) {
    if (name.starts_with("glGet") || name == "glBufferRegionEnabled" || name == "glAddSwapHintRectWIN") {
      return {Kind::skipped};
    }
    fail("cannot be replayed: it is no function of OpenGL, OpenGL ES, GLX, EGL, WGL or CGL");
  }
  if (function->treatment == Treatment::skip) return {Kind::skipped};
  if (function->treatment == Treatment::unsupported) fail("cannot be replayed: {}", function->reason);
  if (context() == nullptr) return {};

  const Features& features = context()->features;
  void* entry = find_entry(*function, features);
  if (entry == nullptr && function->treatment == Treatment::optional) return {Kind::skipped};
  if (entry == nullptr) {
    // The call may have been refused in the recording too, so the driver gets to say what becomes of it.
    const std::string lack = fmt::format("the driver ({}) lacks it; it comes with {}", name_of(features.profile),
                                         join(split(function->providers, ' '), " or "));
    entry = display_.library().find(function->name);
    if (entry == nullptr) fail("cannot be replayed: {}", lack);
    shared_.messages.add("warning", lack);
  }
  return {Kind::gl, function, entry, handlers_.find(*function), leaves_immediate_data(name)};
}

void* GlReplayer::find_entry(const Function& function, const Features& features) const {
  // EGL hands out a stub that does nothing for any name at all, so the versions and extensions decide.
  const auto offered = [&](const Function& candidate) {
    return features.offers_any(candidate.providers) ? display_.library().find(candidate.name) : nullptr;
  };
  if (void* entry = offered(function)) return entry;
  for (const Function& alias : all_functions()) {
    if (void* entry = alias.canonical_index == function.canonical_index ? offered(alias) : nullptr) return entry;
  }
  return nullptr;
}

void GlReplayer::run_window_system_call(const Call& call) {
  shared_.windows.apply(window_decoder_.decode(call));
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

/// The answer comes too late to choose the window by, but it explains why every edge differs.
void GlReplayer::compare_samples(const Call& call) {
  if (call[0].integer() != GL_SAMPLES || call[1].items().empty()) return;
  const Current& current = shared_.windows.current();
  const std::int64_t recorded = call[1].items()[0].integer();
  if (recorded < 2 || !current.draw || current.context->visual.samples > 0 || current.context->in_begin_end) return;
  if (bound_draw_framebuffer(current.context->features) != 0) return;
  if (current.context->visual.told_samples == 0) shared_.windows.warn_of_lost_samples(recorded);
}

void GlReplayer::copy_memory(const Call& call) {
  const std::string_view source = call[1].bytes();
  const auto size = static_cast<std::uint64_t>(call[2].integer());
  if (size == 0) return;
  if (source.size() < size) fail("`src` holds {} bytes, and the call reads {}", source.size(), size);
  char* target = shared_.mappings.translate(call[0].integer(), size);
  if (target != nullptr) {
    std::memcpy(target, source.data(), size);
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
