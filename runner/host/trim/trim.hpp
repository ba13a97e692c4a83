#pragma once

#include <functional>
#include <map>
#include <vector>

#include "driver/replay.hpp"

namespace retrace {

struct TrimJob {
  fs::path trace;                   ///< An apitrace file, not an archive. It is never changed.
  fs::path output;                  ///< It appears whole, and only once it is proved.
  ReplaySpec spec;                  ///< Its target is ignored.
  std::vector<CallNumber> targets;  ///< None means the last frame.
  std::vector<Driver> drivers;      ///< At least one.
  bool keep_history = false;        ///< Bakes nothing.
  Seconds timeout{900};             ///< Of each replay.
  std::function<void(const std::string& step, double share_done)> on_progress;  ///< The share is that of the step.
};

struct Trimmed {
  std::map<CallNumber, CallNumber> targets;  ///< From the recording's numbers to the output's.
  Strings baked;                             ///< A sentence for each object that became an upload.
  Strings baked_objects;                     ///< Their names, such as "texture 3".
  Strings kept_more;                         ///< A sentence for each time that a proof failed.
  Strings explanation;                       ///< What keeps earlier frames alive.
  Strings backends;                          ///< On which it is proved.
  std::uint64_t renders_baked = 0;
  std::uint64_t calls_before = 0;  ///< Up to the last target.
  std::uint64_t calls_after = 0;
  std::uint64_t bytes_before = 0;
  std::uint64_t bytes_after = 0;
};

/// Writes a trace that holds only what the pictures at the targets need, and gives the same pixels on every driver.
/// Throws an Error, and writes nothing, if the recording does not replay or not even all of its calls give those
/// pixels.
Trimmed trim_trace(const TrimJob& job);

/// The lines that tell a user what was done, without the explanation.
Strings summary_of(const Trimmed& trimmed);

}  // namespace retrace
