#include "debugger/frame_worker.hpp"

namespace retrace {

template <class Work>
auto FrameWorker::refusing(const Work& work) {
  try {
    return retrying(task_, work);
  } catch (const DriverLost& lost) {
    throw Refusal(lost.outcome() == Replay::Outcome::timeout ? "timeout" : "crash", lost.what(), lost.place().call);
  } catch (const Refusal&) {
    throw;
  } catch (const Error& error) {
    throw Refusal("failed", error.what());
  }
}

void FrameWorker::replay() {
  while (!is_live_) {
    worker_->start({.task = Start::Task::frame, .replay = task_, .frame = frame_});
    Message message = worker_->receive(Deadline(timeout_));
    if (const auto* refused = std::get_if<Refused>(&message)) throw Refusal(refused->kind, refused->message);
    if (const auto* spent = std::get_if<FrameSpent>(&message)) {
      frame_.notes = spent->of_frame;
    } else {
      FrameOpened opened = Worker::as<FrameOpened>(std::move(message));
      if (!opened_) opened_ = std::move(opened);
      is_live_ = true;
    }
  }
}

void FrameWorker::open() {
  refusing([this] { replay(); });
}

Answer FrameWorker::ask(Question question, const Sender& send) {
  return refusing([&] {
    while (true) {
      replay();
      send ? send(*worker_, question) : worker_->send(question);
      is_live_ = false;
      Message message = worker_->receive(Deadline(timeout_));
      if (auto* spent = std::get_if<FrameSpent>(&message)) {
        frame_.notes = std::move(spent->of_frame);
        question.notes = std::move(spent->of_question);
        continue;
      }
      is_live_ = true;
      if (const auto* refused = std::get_if<Refused>(&message)) throw Refusal(refused->kind, refused->message);
      Answer answer = Worker::as<Answer>(std::move(message));
      opened_->fallback = answer.fallback;
      return answer;
    }
  });
}

}  // namespace retrace
