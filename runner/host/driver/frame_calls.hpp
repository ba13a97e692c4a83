#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "protocol/replay_spec.hpp"

namespace retrace {

/// Where a user wants pictures: at calls, or at the ends of frames, counted from 0.
struct TargetChoice {
  std::vector<CallNumber> calls;
  std::vector<std::uint64_t> frames;

  bool empty() const { return calls.empty() && frames.empty(); }
  /// Throws an Error if it has both.
  void check() const;
  /// In the order in which they were given. Throws an Error that names `shown` for a frame that the trace lacks.
  std::vector<CallNumber> calls_in(const fs::path& trace, const fs::path& shown) const;
};

/// The same for a command that takes one target. Nothing if neither is given.
std::optional<CallNumber> chosen_call(std::optional<CallNumber> call, std::optional<std::uint64_t> frame,
                                      const fs::path& trace, const fs::path& shown);

[[noreturn]] void fail_without_frame(const fs::path& trace, std::size_t frames, std::uint64_t wanted);

struct FrameSummary {
  CallNumber first_call = 0;
  CallNumber last_call = 0;  ///< The one that ends it.
  std::uint64_t calls = 0;
  std::uint64_t draws = 0;
};

struct FrameList {
  std::vector<FrameSummary> frames;  ///< The whole ones.
  bool is_cut_short = false;
};

/// Of an apitrace GL trace.
FrameList summarize_frames(const fs::path& trace);

}  // namespace retrace
