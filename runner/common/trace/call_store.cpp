#include "trace/call_store.hpp"

#include "trace/arena.hpp"

namespace retrace {

struct CallStore::Memory {
  Arena arena;

  Value copy(Value value) {
    if (value.has_bytes()) value.data = arena.copy(value.bytes());
    if (value.has_items()) value.first = copy(value.items()).data();
    return value;
  }

  std::span<const Value> copy(std::span<const Value> values) {
    auto* const copies = reinterpret_cast<Value*>(arena.allocate(values.size_bytes()));
    for (std::size_t i = 0; i < values.size(); ++i) std::construct_at(copies + i, copy(values[i]));
    return {copies, values.size()};
  }
};

CallStore::CallStore() = default;
CallStore::CallStore(CallStore&&) noexcept = default;
CallStore& CallStore::operator=(CallStore&&) noexcept = default;
CallStore::~CallStore() = default;

void CallStore::add(const Call& call) {
  if (!memory_) memory_ = std::make_unique<Memory>();
  Call copy = call;
  copy.arguments = memory_->copy(call.arguments);
  copy.result = memory_->copy(call.result);
  calls_.push_back(copy);
}

void CallStore::clear() {
  calls_.clear();
  if (memory_) memory_->arena.reset();
}

}  // namespace retrace
