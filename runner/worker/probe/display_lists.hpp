#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "gl/gl_replayer.hpp"
#include "trace/call_store.hpp"

namespace retrace {

/// A call that a display list runs.
struct ListedCall {
  const Call* call = nullptr;
  int depth = 0;                    ///< 0 in the list that the render calls.
  std::optional<std::size_t> draw;  ///< Set where a draw starts. They count from 0.
  bool only_draws = false;          ///< It is a draw, a vertex, or the call of a list whose own calls follow.
};

/// Follows the display lists of a trace, since GL does not tell what one holds.
class DisplayLists {
 public:
  /// Call it for each call of the trace, after the call ran or was left out.
  void observe(const Call& call, GlReplayer& replayer);

  /// What the calls of a render run in a context that is about to make them. Nothing for a render without a list.
  std::optional<std::vector<ListedCall>> expand(std::span<const Call> render, const Context& context);

 private:
  using Lists = std::map<std::uint64_t, CallStore>;
  struct Compilation {
    std::uint64_t name = 0;
    CallStore calls;
  };
  class Expansion;

  std::map<std::weak_ptr<ShareGroup>, Lists, std::owner_less<>> groups_;
  std::map<int, Compilation> compilations_;  ///< By context.
  PerFunction<bool> compiled_;
};

}  // namespace retrace
