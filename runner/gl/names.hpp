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

  /// From traced to real names. Deleted objects stay until the driver uses their name again.
  const std::map<std::uint64_t, std::uint64_t>& all() const { return real_of_; }

 private:
  std::uint64_t look_up(std::uint64_t traced);

  std::vector<std::uint64_t> small_;  ///< The same as real_of_ for the names that nearly every trace uses.
  std::map<std::uint64_t, std::uint64_t> real_of_;
  std::unordered_map<std::uint64_t, std::uint64_t> traced_of_;
  std::uint64_t next_spare_ = 1 << 20;
};

/// Uniform locations, or the indices of blocks or subroutines, of one program.
class LocationMap {
 public:
  void set(std::int32_t traced, std::int32_t real) { real_of_[traced] = real; }
  /// One that was never asked for is an element of the array that starts at the nearest lower one.
  std::int32_t location(std::int32_t traced) const;
  /// One that was never asked for stands for itself.
  std::int32_t index(std::int32_t traced) const;

 private:
  std::map<std::int32_t, std::int32_t> real_of_;
};

}  // namespace retrace
