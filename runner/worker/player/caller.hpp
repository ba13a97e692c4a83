#pragma once

#include <vector>

#include "gl/gl_replayer.hpp"
#include "protocol/channel.hpp"
#include "protocol/progress.hpp"
#include "protocol/tasks.hpp"

namespace retrace {

/// The process that started this worker.
class Caller {
 public:
  /// Takes over the descriptors that it passed.
  Caller();

  /// Waits for the next packet. False once the caller is gone.
  bool receive(Json& header);
  /// Whether receive() would not have to wait.
  bool has_spoken() const;
  void send(const Json& header, const Image& image = {});
  /// Sends a task's last packet, and waits until the caller has examined this process and let go of it.
  void finish(const Json& header);

  /// Tells which call the driver is about to get.
  void enter(const Call& call) {
    const std::uint32_t index = call.signature->index;
    if (index >= named_.size() || named_[index] != call.signature) name(*call.signature);
    progress_.enter(call.number, index);
  }
  void set_share_done(double share) { progress_.set_share_done(share); }

 private:
  void name(const Signature& signature);

  Channel channel_;
  Progress progress_;
  std::vector<const Signature*> named_;
};

GlReplayer::Settings settings_of(const ReplayTask& task, std::function<void(const Context&)> on_new_context = {});
DriverFacts facts_of(const Context& context);
std::vector<DriverMessage> messages_of(std::vector<GlMessage> collected);

}  // namespace retrace
