// Calls that read from the driver. They matter where they write into a buffer, or where the application waited.
#include <algorithm>

#include "gl/buffer_targets.hpp"
#include "gl/handlers.hpp"

namespace retrace {
namespace {

constexpr GLuint64 kOneSecond = 1'000'000'000;

/// The last argument is an offset into the bound buffer, and not memory of ours.
void write_to_buffer(Invocation& call) {
  const std::size_t last = call.function.parameters.size() - 1;
  if (call.call[last].has_items() || call.call[last].has_bytes()) {
    return call.warn_of_failure("the trace lacks the offset into the bound buffer, so the call was left out");
  }
  call.prepare();
  call.slots[last].bits = call.call[last].integer();
  call.invoke();
}

bool packs_into_buffer(const Invocation& call) {
  return call.context.features.pixel_buffers && buffer_bound_to(GL_PIXEL_PACK_BUFFER) != 0;
}

void read_image(Invocation& call) {
  if (!call.context.in_begin_end && packs_into_buffer(call)) write_to_buffer(call);
}

void read_pixels(Invocation& call) {
  if (call.context.in_begin_end) return;
  if (packs_into_buffer(call)) return write_to_buffer(call);
  const std::uint64_t size = bytes_spanned(call.pixel_block(), Direction::pack, call.context.features);
  if (size == 0) return;
  call.prepare();
  call.set_pointer(call.function.parameters.size() - 1, call.scratch.take(size));
  call.invoke();
}

void read_query(Invocation& call) {
  if (call.context.in_begin_end) return;
  if (call.context.features.query_buffers && buffer_bound_to(GL_QUERY_BUFFER) != 0) return write_to_buffer(call);
  // Conditional rendering that does not wait draws otherwise once the result is there.
  const std::int64_t asked = call["pname"].integer();
  const auto answer = call["params"].items();
  const bool was_available = asked == GL_QUERY_RESULT_AVAILABLE && !answer.empty() && answer[0].integer() != 0;
  if (asked != GL_QUERY_RESULT && !was_available) return;
  call.prepare();
  call.slot("pname").bits = GL_QUERY_RESULT;
  call.invoke();
}

/// The worker's time limit ends a wait that the driver never answers.
void wait_for(Invocation& call) {
  auto* sync = reinterpret_cast<GLsync>(call.context.real_name(ObjectClass::sync, call.call[0].integer()));
  while (sync != nullptr && glClientWaitSync(sync, GL_SYNC_FLUSH_COMMANDS_BIT, kOneSecond) == GL_TIMEOUT_EXPIRED) {
  }
}

void client_wait(Invocation& call) {
  const std::int64_t recorded = call.call.result.integer();
  if (recorded == GL_ALREADY_SIGNALED || recorded == GL_CONDITION_SATISFIED) return wait_for(call);
  call.prepare();
  call.slot("timeout").bits = 0;
  call.invoke();
}

void read_sync(Invocation& call) {
  const auto values = call["values"].items();
  if (call["pname"].integer() == GL_SYNC_STATUS && !values.empty() && values[0].integer() == GL_SIGNALED)
    wait_for(call);
}

void test_fence(Invocation& call) {
  const auto values = call["params"].items();
  const bool saw_status = call["pname"].integer() == GL_FENCE_STATUS_NV && !values.empty() && values[0].integer() != 0;
  if (saw_status || call.call.result.integer() != 0) glFinish();
}

/// The driver writes into these long after the call.
void keep_result_buffer(Invocation& call) {
  constexpr std::int64_t kLargest = 1 << 28;
  const std::int64_t size = call.call[0].integer();
  if (size > kLargest) fail("a buffer of {} values is past the limit of {}", size, kLargest);
  call.prepare();
  std::vector<GLuint> buffer(std::max<std::int64_t>(size, 1));
  call.set_pointer(call.function.parameters.size() - 1, buffer.data());
  // A call that is refused leaves the old buffer in use.
  const bool is_refused = size < 0 || call.context.in_begin_end || get_integer(GL_RENDER_MODE) != GL_RENDER;
  call.invoke();
  auto& kept = call.context.result_buffers;
  kept[is_refused ? fmt::format("refused {}", kept.size()) : call.function.name] = std::move(buffer);
}

void set_read_state(Invocation& call) {
  call.context.group->has_set_read_state = true;
  call.run();
}

void store_pixels(Invocation& call) {
  const std::int64_t name = call.call[0].integer();
  const bool unpacks = (name >= GL_UNPACK_SWAP_BYTES && name <= GL_UNPACK_ALIGNMENT) || name == GL_UNPACK_SKIP_IMAGES ||
                       name == GL_UNPACK_IMAGE_HEIGHT;
  unpacks ? void(call.run()) : set_read_state(call);
}

void bind_buffer(Invocation& call) {
  call.call[0].integer() == GL_PIXEL_PACK_BUFFER ? set_read_state(call) : void(call.run());
}

}  // namespace

void add_read_handlers(Handlers& handlers) {
  handlers.add({"glPixelStorei", "glPixelStoref", "glPixelStorex"}, store_pixels);
  handlers.add({"glBindBuffer"}, bind_buffer);
  handlers.add({"glPixelTransferi", "glPixelTransferf", "glPixelTransferxOES", "glReadBuffer", "glReadBufferNV",
                "glReadBufferIndexedEXT", "glNamedFramebufferReadBuffer", "glFramebufferReadBufferEXT", "glDrawBuffer",
                "glDrawBuffers", "glNamedFramebufferDrawBuffer", "glNamedFramebufferDrawBuffers",
                "glFramebufferDrawBufferEXT", "glFramebufferDrawBuffersEXT"},
               set_read_state);
  handlers.add({"glReadPixels", "glReadnPixels"}, read_pixels);
  handlers.add({"glGetTexImage", "glGetnTexImage", "glGetnTexImageARB", "glGetTextureImage", "glGetTextureImageEXT",
                "glGetTextureSubImage", "glGetMultiTexImageEXT", "glGetCompressedTexImage", "glGetnCompressedTexImage",
                "glGetnCompressedTexImageARB", "glGetCompressedTextureImage", "glGetCompressedTextureImageEXT",
                "glGetCompressedTextureSubImage", "glGetCompressedMultiTexImageEXT"},
               read_image);
  handlers.add({"glGetPixelMapfv", "glGetPixelMapuiv", "glGetPixelMapusv", "glGetnPixelMapfv", "glGetnPixelMapuiv",
                "glGetnPixelMapusv", "glGetnPixelMapfvARB", "glGetnPixelMapuivARB", "glGetnPixelMapusvARB",
                "glGetPolygonStipple", "glGetnPolygonStipple", "glGetnPolygonStippleARB"},
               read_image);
  handlers.add({"glGetQueryObjectiv", "glGetQueryObjectuiv", "glGetQueryObjecti64v", "glGetQueryObjectui64v"},
               read_query);
  handlers.add({"glClientWaitSync"}, client_wait);
  handlers.add({"glGetSynciv"}, read_sync);
  handlers.add({"glDeleteSync"}, [](Invocation& call) {
    call.run();
    call.context.names(ObjectClass::sync).forget(call.call[0].integer());
  });
  handlers.add({"glTestFenceNV", "glGetFenceivNV", "glTestFenceAPPLE", "glTestObjectAPPLE"}, test_fence);
  handlers.add({"glFeedbackBuffer", "glFeedbackBufferxOES", "glSelectBuffer"}, keep_result_buffer);
}

}  // namespace retrace
