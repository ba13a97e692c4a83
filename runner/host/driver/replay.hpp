#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "manifest/driver.hpp"
#include "protocol/messages.hpp"

namespace retrace {

class Replayers;
struct Replay;

struct ReplayJob {
  ReplayTask task;
  Driver driver;
  fs::path piglit_conf;  ///< Where the outside tools are set. Empty looks where piglit does.
  Seconds timeout{900};
  fs::path log;  ///< What the driver and the tools print is appended here. Empty keeps it in Replay::log only.
  /// Called a few times a second with the call that was reached and the share that is done, from 0 to 1.
  std::function<void(CallNumber, double)> on_progress;
  /// With retrace's own replayer: gives what is kept of each picture, so that many need not be in memory at once.
  std::function<Image(const Image&)> reduce_picture;
  /// With retrace's own replayer: hears of the first context, and may throw an Error to end the replay.
  std::function<void(const DriverSeen&)> on_driver;
};

struct Replay {
  enum class Outcome {
    done,      ///< Every picture is there, and the driver proved itself.
    rejected,  ///< The same, but the verify lane saw a message that is not a known one.
    error,
    crash,
    timeout,
  };

  Outcome outcome = Outcome::error;
  std::string message;         ///< Why it is not `done`, with the call and the function where they are known.
  bool lacks_thread = false;   ///< The one error is that the driver started no thread for the lane.
  bool lost_remote = false;    ///< The error is the worker's or its connection's, so another device may do better.
  bool lacks_feature = false;  ///< The one error is that the driver lacks what the case requires.
  std::map<CallNumber, Image> pictures;
  std::vector<Attachment> attachments;
  std::vector<std::vector<std::uint8_t>> contents;  ///< As the task asked for them.
  ReplayReport report;
  std::string device;                                   ///< The Vulkan device, if one was used.
  std::map<std::string, std::uint64_t> known_messages;  ///< How often each of the driver's known messages came.
  std::string log;                                      ///< The end of what was printed.
  double seconds = 0;
};

/// "done", "rejected" and so on.
std::string outcome_name(Replay::Outcome outcome);

/// "call 7 (glClear): GL error (3 times): ...".
std::string message_line(const DriverMessage& message);

/// Those for which another driver's `usual` ones have none of that kind at that call.
std::vector<DriverMessage> unusual_messages(std::vector<DriverMessage> messages,
                                            const std::vector<DriverMessage>& usual);

/// Replays a trace of any known format under supervision. Whatever goes wrong is in the outcome.
Replay replay(const ReplayJob& job);
Replay replay(const ReplayJob& job, const Replayers& replayers);

}  // namespace retrace
