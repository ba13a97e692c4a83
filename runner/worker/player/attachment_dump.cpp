#include "player/attachment_dump.hpp"

#include "base/hash.hpp"
#include "base/json.hpp"
#include "gl/readback.hpp"

namespace retrace {
namespace {

void send_framebuffer(Caller& caller, GlReplayer& replayer, std::uint32_t traced, GLuint real) {
  const Current current = replayer.windows().current();
  for (const RenderTarget& target : targets_of(current, real)) {
    Pixels pixels;
    try {
      pixels = read_target(replayer.windows(), target);
    } catch (const Error& error) {
      replayer.messages().add("warning", fmt::format("framebuffer {} was not dumped: {}", traced, error.what()));
      continue;
    }
    const AttachmentFacts facts{current.context->number,
                                traced,
                                target.name(),
                                target.format_name(),
                                target.width,
                                target.height,
                                target.samples,
                                sha256({reinterpret_cast<const char*>(pixels.data.data()), pixels.data.size()})};
    caller.send({{"type", "attachment"}, {"attachment", facts}}, pixels.to_image());
  }
}

}  // namespace

void send_attachments(Caller& caller, GlReplayer& replayer) {
  for (const Current& current : replayer.windows().contexts()) {
    Context& context = *current.context;
    if (context.is_busy()) continue;
    replayer.windows().borrow(current, [&] {
      const OwnCalls own(context);
      send_framebuffer(caller, replayer, 0, 0);
      for (const auto& [traced, real] : context.names(ObjectClass::framebuffer).all()) {
        if (glIsFramebuffer(real) == GL_TRUE) send_framebuffer(caller, replayer, traced, real);
      }
    });
  }
}

}  // namespace retrace
