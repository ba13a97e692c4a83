#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "driver/driver_run.hpp"
#include "manifest/row.hpp"
#include "protocol/frame_task.hpp"

namespace retrace {

/// The Error for a question without an answer. `kind` is one of those in docs/frame-server-api.md.
class Refusal : public Error {
 public:
  Refusal(std::string kind, std::string cause) : Error({}, std::move(cause)), kind_(std::move(kind)) {}
  const std::string& kind() const { return kind_; }

 private:
  std::string kind_;
};

/// What is served.
struct FrameSubject {
  struct Case {
    std::string name;
    std::optional<CallNumber> call;  ///< Where its picture is taken; nothing for the last frame.
    Expectation expected;
  };

  std::string trace_name;
  ReplayTask task;
  FrameChoice choice;
  Driver driver;
  Seconds timeout{900};        ///< For each question.
  Environment ir_environment;  ///< Makes the driver print its IR; empty for Mesa's usual variables.
  std::optional<Case> of_case;
};

struct Question {
  std::string what;
  std::string render;
  std::map<std::string, std::string> parameters;
};

struct Answer {
  std::string json;  ///< Empty where the answer is an image.
  Image image;
  bool from_fresh_replay = false;
};

/// A frame in a worker, the experiments on it, and the line of questions that wait for it. Any thread may call it.
/// All methods throw Refusal; after a crash or a hang, the next call starts the worker again.
class FrameSession {
 public:
  explicit FrameSession(FrameSubject subject);
  ~FrameSession();

  const FrameSubject& subject() const { return subject_; }

  /// These give JSON text.
  std::string describe();
  std::string move_to(const FrameChoice& choice);
  std::string add_experiment(const std::string& body);
  /// Removes one, or with nothing, all.
  std::string remove_experiments(std::optional<std::uint64_t> id);
  std::string experiments();

  /// A `topic` among the parameters cancels the earlier questions with the same one.
  Answer ask(const Question& question);

 private:
  class Turn;
  struct State;

  std::unique_ptr<WorkerProcess> start_worker(const Environment& environment, const FrameChoice& choice, Json& opened,
                                              const fs::path& folder = {});
  void open(const FrameChoice& choice);
  std::string description() const;

  const FrameSubject subject_;
  DriverRun run_;
  std::unique_ptr<State> state_;
};

}  // namespace retrace
