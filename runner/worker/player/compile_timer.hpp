#pragma once

#include <optional>
#include <set>

#include "player/player.hpp"

namespace retrace {

/// The processor time of all threads of this process so far.
double processor_seconds();

/// Sums the processor time of the calls that build shaders. Most drivers put part of that off until a program's first
/// draw, so those draws count too.
class CompileTimer : public Observer {
 public:
  /// The player must outlive it.
  explicit CompileTimer(const Player& player) : player_(player) {}

  void before(Step& step) override;
  void after(const Step& step) override;
  double seconds() const { return seconds_; }

 private:
  enum class Meaning { other, compile, link, use_program, use_pipeline };
  static Meaning meaning_of(const std::string& name);
  double when_idle() const;

  const Player& player_;
  PerFunction<Meaning> meanings_;
  std::pair<Meaning, std::int64_t> in_use_;
  std::set<std::pair<Meaning, std::int64_t>> drawn_with_;
  std::optional<double> start_;
  double seconds_ = 0;
};

}  // namespace retrace
