#pragma once

#include <functional>
#include <memory>

#include "driver/driver_run.hpp"

namespace retrace {

/// The Error for a question without an answer. `kind` is one of those in docs/frame-server-api.md.
class Refusal : public Error {
 public:
  Refusal(std::string kind, std::string cause, std::optional<CallNumber> lost_in = {})
      : Error({}, std::move(cause)), kind_(std::move(kind)), lost_in_(lost_in) {}
  const std::string& kind() const { return kind_; }
  /// The call in which the driver crashed or hung, where that is known.
  std::optional<CallNumber> lost_in() const { return lost_in_; }

 private:
  std::string kind_;
  std::optional<CallNumber> lost_in_;
};

/// One frame in a worker, which is replayed anew whenever the frame needs that, also after a crash or a hang.
/// The methods throw Refusal.
class FrameWorker {
 public:
  /// Sends a question, or throws to give it up.
  using Sender = std::function<void(Worker&, const Question&)>;

  FrameWorker(std::unique_ptr<Worker> worker, ReplayTask task, FrameTask frame, Seconds timeout)
      : worker_(std::move(worker)), task_(std::move(task)), frame_(std::move(frame)), timeout_(timeout) {}

  void open();
  Answer ask(Question question, const Sender& send = {});

  /// As of the first open(), but for `fallback`.
  const FrameOpened& opened() const { return *opened_; }
  const FrameChoice& choice() const { return frame_.choice; }
  /// Any thread may send to it.
  Worker& worker() { return *worker_; }

 private:
  template <class Work>
  auto refusing(const Work& work);
  void replay();

  std::unique_ptr<Worker> worker_;
  ReplayTask task_;
  FrameTask frame_;
  Seconds timeout_;
  std::optional<FrameOpened> opened_;
  bool is_live_ = false;
};

}  // namespace retrace
