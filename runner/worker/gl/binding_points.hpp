#pragma once

#include <bitset>
#include <cstdint>
#include <map>
#include <optional>

namespace retrace {

/// The texture units, or the binding points of one kind of buffer, that a share group's contexts and programs use.
/// Engines like to keep the last one for themselves, and this driver may have fewer than the recording's. Such a point
/// gets one that holds nothing.
class BindingPoints {
 public:
  /// No driver has fewer.
  static constexpr std::int64_t kLeast = 4;
  /// No GPU has more, so a higher number is the application's mistake.
  static constexpr std::int64_t kMost = 1024;

  /// Whether the point needs another, on a driver that has `limit` of them.
  bool must_move(std::int64_t traced, std::int64_t limit) const;
  /// A point that `holds_object` keeps its real one from now on. Nothing where no point is free.
  std::optional<std::int64_t> real(std::int64_t traced, std::int64_t limit, bool holds_object);

 private:
  std::bitset<kMost> used_;  ///< By real point.
  std::bitset<kMost> lent_;  ///< Those of them that stand in for another.
  std::map<std::int64_t, std::int64_t> moved_;
};

}  // namespace retrace
