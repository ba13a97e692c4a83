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

  Status fetch(Chunk& chunk) override {
    std::unique_lock lock(mutex_);
    Slot& slot = slots_[taken_ % slots_.size()];
    while (!slot.is_ready) {
      if (has_work())
        fill_next_slot(lock);
      else
        changed_.wait(lock);
    }
    if (slot.error) std::rethrow_exception(slot.error);
    std::swap(chunk, slot.chunk);
    slot.is_ready = false;
    ++taken_;
    changed_.notify_all();
    return slot.status;
  }

 private:
  struct Slot {
    Chunk chunk;
    Status status = Status::end;
    std::exception_ptr error;
    bool is_ready = false;
  };

  bool has_work() const { return !is_fetching_ && !has_ended_ && begun_ - taken_ < slots_.size(); }

  void produce(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [&] { return has_work() || has_ended_; }) && !has_ended_ && !stop.stop_requested())
      fill_next_slot(lock);
  }

  void fill_next_slot(std::unique_lock<std::mutex>& lock) {
    Slot& slot = slots_[begun_++ % slots_.size()];
    const auto unlocked = [&](const auto& work) {
      lock.unlock();
      try {
        work();
      } catch (...) {
        slot.error = std::current_exception();
      }
      lock.lock();
    };
    is_fetching_ = true;
    unlocked([&] { slot.status = source_->fetch(slot.chunk); });
    is_fetching_ = false;
    has_ended_ = slot.error || slot.status != Status::more;
    changed_.notify_all();
    if (!has_ended_) unlocked([&] { source_->unpack(slot.chunk); });
    slot.is_ready = true;
    changed_.notify_all();
  }

  std::unique_ptr<Container> source_;
  std::array<Slot, 3> slots_;
  std::size_t begun_ = 0;
  std::size_t taken_ = 0;
  bool is_fetching_ = false;
  bool has_ended_ = false;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::jthread thread_;  // Last, so that it ends before the rest goes away.
};

}  // namespace

std::unique_ptr<Container> read_ahead(std::unique_ptr<Container> container) {
  return std::make_unique<ReadAhead>(std::move(container));
}

}  // namespace retrace
