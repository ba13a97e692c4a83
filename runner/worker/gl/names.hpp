#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

namespace retrace {

/// The objects of one class: their names in the trace, and in this driver.
class NameMap {
 public:
  /// A name that the driver never handed out stands for itself, as old applications choose their own. Where the
  /// driver has given that very name to another object, it gets a free one instead.
  std::uint64_t real(std::uint64_t traced) {
    if (traced < small_.size() && small_[traced] != 0) [[likely]]
      return small_[traced];
    return traced == 0 ? 0 : look_up(traced);
  }
  bool knows(std::uint64_t traced) const { return real_of_.contains(traced); }
  std::uint64_t traced(std::uint64_t real) const;
  void set(std::uint64_t traced, std::uint64_t real);
  void forget(std::uint64_t traced);
  /// Each name of the range gets its real one when it is first used, if that is free. A name that has one keeps it,
  /// as other objects may hold it.
  void offer_range(std::uint64_t traced, std::uint64_t real, std::int64_t count);

  /// From traced to real names. Deleted objects stay until the driver uses their name again.
  const std::map<std::uint64_t, std::uint64_t>& all() const { return real_of_; }

 private:
  struct Range {
    std::uint64_t real;
    std::uint64_t count;
  };

  std::uint64_t look_up(std::uint64_t traced);

  std::vector<std::uint64_t> small_;  ///< The same as real_of_ for the names that nearly every trace uses.
  std::map<std::uint64_t, std::uint64_t> real_of_;
  std::unordered_map<std::uint64_t, std::uint64_t> traced_of_;
  std::map<std::uint64_t, Range> ranges_;  ///< By first traced name.
  std::uint64_t next_spare_ = 1 << 20;
};

/// Uniform locations, or the indices of blocks or subroutines, of one program.
class LocationMap {
 public:
  static constexpr std::int32_t kAnyReach = INT32_MAX;

  /// `reach` is the number of locations from `traced` on that belong to the same array.
  void set(std::int32_t traced, std::int32_t real, std::int32_t reach = kAnyReach) { known_[traced] = {real, reach}; }
  /// One that was never asked for is an element of the array that starts at the nearest lower one. Past that array's
  /// reach it stands for itself.
  std::int32_t location(std::int32_t traced) const;
  /// One that was never asked for stands for itself.
  std::int32_t index(std::int32_t traced) const;

 private:
  struct Known {
    std::int32_t real;
    std::int32_t reach;
  };

  std::map<std::int32_t, Known> known_;
};

}  // namespace retrace
