// An input is a trace file. Changing its bytes would mostly test the reader, so the mutator works on whole calls: it
// leaves some out, repeats or moves them, gives them to another thread, or changes an argument.
#include <algorithm>
#include <cstring>
#include <random>

#include "base/files.hpp"
#include "plan/trim_plan.hpp"
#include "trace/call_store.hpp"
#include "trace/writer.hpp"

namespace {

using namespace retrace;

fs::path saved(const std::uint8_t* data, std::size_t size) {
  static const TemporaryFolder folder;
  write_file(folder / "input.trace", {reinterpret_cast<const char*>(data), size});
  return folder / "input.trace";
}

class Mutator {
 public:
  Mutator(std::vector<Call> calls, unsigned seed) : calls_(std::move(calls)), random_(seed) {}

  std::vector<Call> mutate() {
    for (std::size_t left = 1 + below(4); left > 0 && !calls_.empty(); --left) change(below(calls_.size()));
    return calls_;
  }

 private:
  std::size_t below(std::size_t end) { return random_() % end; }

  /// An argument of any call, so that names and enumerations meet functions which do not expect them, or an edge.
  Value other_value() {
    constexpr std::int64_t kEdges[] = {0,   1,         2,         -1,         31,        32,
                                       255, INT32_MAX, INT32_MIN, UINT32_MAX, INT64_MAX, INT64_MIN};
    const Call& call = calls_[below(calls_.size())];
    if (below(3) != 0) return call[below(call.arguments.size() + 1)];
    Value edge{.kind = Value::Kind::signed_integer};
    edge.bits = kEdges[below(std::size(kEdges))];
    return edge;
  }

  void change(std::size_t index) {
    Call call = calls_[index];
    const std::size_t kind = below(8);
    if (kind == 0 || kind == 1) calls_.erase(calls_.begin() + index);
    if (kind == 1 || kind == 2) calls_.insert(calls_.begin() + below(calls_.size() + 1), call);
    if (kind == 3) calls_[index].thread = below(3);
    if (kind == 4) calls_[index].result = other_value();
    if (kind < 5 || call.arguments.empty()) return;
    std::vector<Value>& arguments = changed_arguments_.emplace_back(call.arguments.begin(), call.arguments.end());
    arguments[below(arguments.size())] = other_value();
    calls_[index].arguments = arguments;
  }

  std::vector<Call> calls_;
  std::vector<std::vector<Value>> changed_arguments_;
  std::mt19937 random_;
};

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most,
                                               unsigned seed) try {
  TraceReader reader(saved(data, size));
  CallStore store;
  while (const Call* call = reader.next()) store.add(*call);
  const fs::path output = reader.path().parent_path() / "output.trace";
  Mutator mutator(store.calls(), seed);
  TraceWriter writer(output, reader);
  for (const Call& call : mutator.mutate()) writer.write(call);
  writer.commit();
  const std::string bytes = read_file(output);
  if (bytes.size() > most) return size;
  std::ranges::copy(bytes, data);
  return bytes.size();
} catch (const Error&) {
  return size;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  PlanRequest request{.trace = saved(data, size)};
  request.outline = outline_to_targets(request.trace, request.spec, {});
  request.targets = request.outline.targets;
  request.whole_frame = size % 4 == 0;
  if (size % 3 == 0) request.targets.insert(request.targets.begin(), request.targets[0] / 2);
  make_plan(request);
  plan_trim({.plan = request, .caution = static_cast<Caution>(size / 4 % 3), .bakes = size % 5 < 3});
  return 0;
} catch (const Error&) {
  return 0;  // A refusal is a right answer too.
}
