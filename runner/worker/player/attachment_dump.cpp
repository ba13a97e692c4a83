#include "player/attachment_dump.hpp"

#include "base/hash.hpp"
#include "gl/readback.hpp"

namespace retrace {
namespace {

void send_framebuffer(HostLink& host, GlReplayer& replayer, std::uint32_t traced, GLuint real) {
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
    host.send(Attachment{facts, pixels.to_image()});
  }
}

}  // namespace

void send_attachments(HostLink& host, GlReplayer& replayer) {
  for (const Current& current : replayer.windows().contexts()) {
    Context& context = *current.context;
    if (context.is_busy()) continue;
    replayer.windows().borrow(current, [&] {
      const OwnCalls own(context);
      send_framebuffer(host, replayer, 0, 0);
      for (const auto& [traced, real] : context.names(ObjectClass::framebuffer).all()) {
        if (glIsFramebuffer(real) == GL_TRUE) send_framebuffer(host, replayer, traced, real);
      }
    });
  }
}

}  // namespace retrace
