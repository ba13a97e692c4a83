#include <array>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

#include "trace/container.hpp"

namespace retrace {
namespace {

class ReadAhead final : public Container {
 public:
  explicit ReadAhead(std::unique_ptr<Container> source)
      : source_(std::move(source)), thread_([this](const std::stop_token& stop) { produce(stop); }) {}

  Status read(Chunk& chunk) override {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return taken_ < made_; });
    Slot& slot = slots_[taken_++ % slots_.size()];
    if (slot.error) std::rethrow_exception(slot.error);
    std::swap(chunk, slot.chunk);
    changed_.notify_one();
    return slot.status;
  }

 private:
  struct Slot {
    Chunk chunk;
    Status status = Status::end;
    std::exception_ptr error;
  };

  void produce(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [&] { return made_ - taken_ < slots_.size(); }) && !stop.stop_requested()) {
      Slot& slot = slots_[made_ % slots_.size()];
      lock.unlock();
      try {
        slot.status = source_->read(slot.chunk);
      } catch (...) {
        slot.error = std::current_exception();
      }
      lock.lock();
      ++made_;
      changed_.notify_one();
      if (slot.error || slot.status != Status::more) return;
    }
  }

  std::unique_ptr<Container> source_;
  std::array<Slot, 2> slots_;
  std::size_t made_ = 0;
  std::size_t taken_ = 0;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::jthread thread_;  // Last, so that it ends before the rest goes away.
};

}  // namespace

std::unique_ptr<Container> read_ahead(std::unique_ptr<Container> container) {
  return std::make_unique<ReadAhead>(std::move(container));
}

}  // namespace retrace
