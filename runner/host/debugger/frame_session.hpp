#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "debugger/frame_worker.hpp"
#include "manifest/row.hpp"
#include "protocol/frame_task.hpp"

namespace retrace {

/// What is served.
struct FrameSettings {
  std::string trace_name;
  ReplayTask task;
  FrameChoice choice;
  Driver driver;
  Seconds timeout{900};        ///< For each question.
  Environment ir_environment;  ///< Makes the driver print its IR; empty for Mesa's usual variables.
  std::vector<Row> targets;    ///< Of the case that is served, as split_by_target() gives them.
};

/// A frame in a worker, the experiments on it, and the line of questions that wait for it. Any thread may call it.
/// All methods throw Refusal; after a crash or a hang, the next call starts the worker again. A frame that was reached
/// by fast-forward is checked against a full replay in the background, which takes its place if they differ.
class FrameSession {
 public:
  explicit FrameSession(FrameSettings settings);
  ~FrameSession();

  /// It rises with each move and each change to the experiments. A caller that gives the one it knows is refused where
  /// another caller has made such a change since, so that it cannot take the answer for one about its own frame.
  using Revision = std::optional<std::int64_t>;

  /// The case's target in the frame that is open, or else its last. Null for a bare trace.
  const Row* target(Revision known);

  /// These give JSON text.
  std::string describe(Revision known = {});
  std::string move_to(const FrameChoice& choice, Revision known);
  std::string add_experiment(const std::string& body, Revision known);
  /// Removes one, or with nothing, all. With `renders`, it stays in force on its other renders.
  std::string remove_experiments(std::optional<std::uint64_t> id, const std::optional<std::set<std::size_t>>& renders,
                                 Revision known);
  std::string experiments(Revision known);

  /// A `topic` among the parameters cancels the earlier questions with the same one.
  Answer ask(Question question, Revision known);

 private:
  class Turn;
  struct State;

  void open(const FrameChoice& choice);
  Answer ask_in_turn(Turn& turn, const Question& question);
  void take_check_result();
  const Row* target_in_turn() const;
  std::string description();
  std::string experiments_in_turn() const;

  const FrameSettings settings_;
  DriverRun run_;
  std::unique_ptr<State> state_;
};

}  // namespace retrace
