#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "model/window_system.hpp"

namespace retrace {

/// The display lists of a share group that the window system filled from a font, and those that call them. They are
/// empty in a replay. Each is known by its traced name, and has the index of the message that says so.
class MissingGlyphs {
 public:
  /// Some libraries make the lists through GL calls that the recorder sees. Those end before the call that makes them.
  bool were_recorded(const Call& font_call) const { return last_new_list_ > font_call.number; }

  void add(const window::UseFont& font, std::size_t message) {
    for (std::uint32_t glyph = 0; glyph < font.count; ++glyph) messages_[font.first_list + glyph] = message;
  }
  void forget(std::uint64_t first, std::uint64_t count) {
    messages_.erase(messages_.lower_bound(first), messages_.lower_bound(first + count));
  }
  void begin_list(const Call& call) {
    last_new_list_ = call.number;
    open_list_ = call[0].integer();
    forget(open_list_, 1);
  }
  /// The message, if the list lacks glyphs. With `is_compiled`, the open list then does too.
  std::optional<std::size_t> call_list(std::uint64_t list, bool is_compiled) {
    const auto found = messages_.find(list);
    if (found == messages_.end()) return {};
    if (is_compiled) messages_[open_list_] = found->second;
    return found->second;
  }

 private:
  std::map<std::uint64_t, std::size_t> messages_;
  std::uint64_t open_list_ = 0;
  CallNumber last_new_list_ = 0;
};

}  // namespace retrace
