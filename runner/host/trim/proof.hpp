#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "trim/trim.hpp"
#include "trim/trimmed_trace.hpp"

namespace retrace {

/// Replays the recording on each driver of a job, and holds trimmed traces against that.
class TrimProof {
 public:
  /// `job` must outlive it. Throws an Error if the recording does not replay.
  TrimProof(const TrimJob& job, const std::vector<CallNumber>& targets);

  /// How a trimmed trace differs from the recording on one driver; nothing if it does not.
  std::optional<std::string> difference(std::size_t driver, const fs::path& trace, const WrittenTrace& written) const;
  /// On the first driver where it does.
  std::optional<std::string> difference(const fs::path& trace, const WrittenTrace& written) const;

  /// The calls of the recording at which any of the drivers raised an error.
  std::set<CallNumber> refused_calls() const;
  /// What the objects hold in the recording. Those that the driver does not give back have no pieces.
  std::vector<BakedBytes> contents(std::size_t driver, const std::vector<Bake>& bakes) const;

 private:
  Replay run(std::size_t driver, const std::string& what, ReplayTask task) const;

  const TrimJob& job_;
  std::vector<Replay> recordings_;  ///< By driver.
};

}  // namespace retrace
