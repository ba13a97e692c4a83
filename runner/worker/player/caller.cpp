#include "player/caller.hpp"

#include <fcntl.h>
#include <poll.h>

#include "base/json.hpp"

namespace retrace {
namespace {

Descriptor inherited(int number) {
  // A process that the driver starts must not hold the channel open after a crash.
  if (::fcntl(number, F_SETFD, FD_CLOEXEC) != 0) fail("this program is started by retrace, and is of no use alone");
  return Descriptor(number);
}

}  // namespace

Caller::Caller() : channel_(inherited(kChannelDescriptor)), progress_(inherited(kProgressDescriptor)) {}

bool Caller::receive(Json& header) {
  Image none;
  Channel::Received received = Channel::Received::nothing_yet;
  while (received == Channel::Received::nothing_yet) received = channel_.receive(header, none, Seconds(3600));
  return received == Channel::Received::packet;
}

bool Caller::has_spoken() const {
  pollfd entry{.fd = channel_.descriptor(), .events = POLLIN};
  return ::poll(&entry, 1, 0) > 0;
}

void Caller::send(const Json& header, const Image& image) {
  if (!channel_.send(header, image)) fail("the caller is gone");
}

void Caller::finish(const Json& header) {
  channel_.send(header);
  for (Json ignored; receive(ignored);) {
  }
}

void Caller::name(const Signature& signature) {
  if (signature.index >= named_.size()) named_.resize(signature.index + 1);
  named_[signature.index] = &signature;
  progress_.name_function(signature.index, signature.name);
}

GlReplayer::Settings settings_of(const ReplayTask& task, std::function<void(const Context&)> on_new_context) {
  return {
      task.width,         task.height,        task.coherent_as_flush, task.check_every_call, std::move(on_new_context),
      task.single_thread, task.window_samples};
}

DriverFacts facts_of(const Context& context) {
  const Features& features = context.features;
  return {features.renderer, features.vendor, features.version, name_of(features.profile), context.reports_errors};
}

std::vector<DriverMessage> messages_of(std::vector<GlMessage> collected) {
  std::vector<DriverMessage> messages;
  messages.reserve(collected.size());
  for (GlMessage& message : collected) {
    messages.push_back(
        {std::move(message.kind), message.call, std::move(message.function), std::move(message.text), message.count});
  }
  return messages;
}

}  // namespace retrace
