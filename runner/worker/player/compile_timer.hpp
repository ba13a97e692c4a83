#pragma once

#include <optional>
#include <set>

#include "player/player.hpp"

namespace retrace {

/// The processor time of all threads of this process so far.
double processor_seconds();

/// Sums the processor time of the calls that build shaders. Most drivers put part of that off until a program's first
/// draw, so those draws count too. The fixed function has a program for each set of switches.
class CompileTimer : public Observer {
 public:
  /// The player must outlive it.
  explicit CompileTimer(Player& player) : player_(player) {}

  void before(Step& step) override;
  void after(const Step& step) override;
  double seconds() const { return seconds_; }

 private:
  enum class Meaning { other, compile, link, use_program, use_pipeline, enable, disable, choose_unit };
  using Switch = std::pair<std::int64_t, std::int64_t>;  ///< With its texture unit, if it has one.

  static Meaning meaning_of(const std::string& name);
  double when_idle() const;
  void follow_switches(Meaning meaning, const Call& call);

  Player& player_;
  PerFunction<Meaning> meanings_;
  std::pair<Meaning, std::int64_t> in_use_;
  std::set<std::pair<Meaning, std::int64_t>> drawn_with_;
  std::int64_t unit_ = GL_TEXTURE0;
  std::set<Switch> switches_;
  std::set<std::set<Switch>> drawn_with_switches_;
  std::optional<double> start_;
  double seconds_ = 0;
};

}  // namespace retrace
