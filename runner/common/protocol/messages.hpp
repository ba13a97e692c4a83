#pragma once

#include <variant>

#include "base/process.hpp"
#include "protocol/bisect_task.hpp"
#include "protocol/devices.hpp"
#include "protocol/frame_task.hpp"
#include "protocol/machine.hpp"
#include "protocol/timing_task.hpp"

namespace retrace {

// All that the host and the worker tell each other. The host sends Start, and the worker does that task in a fresh
// process, passes its messages on, and sends Ended when it is gone. Then it takes the next Start. Tasks that run
// side by side each have a stream of their own.

/// Raise it with every change to a message.
constexpr int kProtocolVersion = 2;

/// The stream for the messages of machine.hpp.
constexpr std::uint32_t kMachineStream = 0;

struct ContextRequest {
  bool es = false;
  int version = 10;  ///< 32 is 3.2. From there on, desktop GL is of the core profile.
  RETRACE_FIELDS(es, version)
};

struct Start {
  enum class Task {
    pictures,      ///< Sends a Picture for each target and an Attachment for each of a dump, and then Done.
    identify,      ///< Starts a bare context, and sends Done.
    list_devices,  ///< Sends VulkanFacts.
    describe_egl,  ///< Sends EglFacts.
    bisect,        ///< See bisect_task.hpp. It ends with Done.
    frame,         ///< See frame_task.hpp.
    timing,        ///< See timing_task.hpp.
  };
  Task task = Task::pictures;
  ReplayTask replay;
  BisectStops stops;
  FrameTask frame;
  Timing timing = Timing::loop;
  DriverRequest driver;
  Environment environment;
  std::optional<ContextRequest> context;  ///< For `identify`; without it, any kind of context will do.
  RETRACE_FIELDS(task, context, replay, stops, frame, timing, driver, environment)
};

/// Kills the task's process, if there is one.
struct Stop {};

/// What the driver printed, or wrote to its log files. It comes before any message that was sent later.
struct Log {
  std::vector<std::uint8_t> bytes;
};

/// Comes a few times a second, while the replay moves.
struct Progress {
  CallNumber call = 0;
  double share_done = 0;
  RETRACE_FIELDS(call, share_done)
};

/// Comes when the first context is current, and again before Done.
struct DriverSeen {
  DriverFacts driver;
  ProcessFacts process;
  Strings extensions;  ///< Of the first context.
  RETRACE_FIELDS(driver, process, extensions)
};

struct Picture {
  CallNumber call = 0;
  Image image;
  RETRACE_FIELDS(call)
};

struct Attachment {
  AttachmentFacts facts;
  Image image;
  RETRACE_FIELDS(facts)
};

/// The driver is shut down after it.
struct Done {
  ReplayReport report;
  RETRACE_FIELDS(report)
};

struct Failed {
  std::string message;
  ReplayReport report;
  bool under_plan = false;  ///< Calls were left out, so a full replay may get through.
  RETRACE_FIELDS(message, report, under_plan)
};

/// How the task's process ended, and where it was.
struct Ended {
  ExitStatus status;
  std::optional<CallNumber> call;  ///< The last call of the trace that was begun.
  std::string function;
  std::string own_function;   ///< Set if the driver was in a GL call of ours, and not in that of the trace.
  std::string optional_work;  ///< Set if that call was for work that can be done without; see DriverRequest::unusable.
  std::string full_disk;      ///< A folder whose disk is full, if that may have ended the process or cut its logs.
  bool is_own_crash = false;  ///< The signal came while retrace's own code ran, and not the driver's.
  RETRACE_FIELDS(status, call, function, own_function, optional_work, is_own_crash, full_disk)
};

using Message = std::variant<Start, Stop, Go, AskValues, AskRender, Question, Cancel, TimeFrame,  // From the host.
                             Log, Progress, DriverSeen, Picture, Attachment, Done, Failed, Ended, VulkanFacts, EglFacts,
                             BisectStop, OutputBytes, RenderFacts, FrameOpened, FrameSpent, Answer, Refused, FrameReady,
                             FrameTime, ColdStart, machine::Hello, machine::Alive, machine::Reply, machine::FindFiles,
                             machine::ResolvePaths, machine::MakeTemporary, machine::OfferFile, machine::FileBytes,
                             machine::StartHelper, machine::ProveHelper, machine::AskHelperEnding>;

/// A message as it travels.
struct Packet {
  std::uint32_t kind = 0;  ///< Its index in Message.
  std::uint32_t stream = 0;
  std::vector<std::uint8_t> fields;   ///< MessagePack, which unlike JSON carries paths and logs that are not UTF-8.
  std::vector<std::uint8_t> payload;  ///< The pixels of its `image`, or its `bytes`.

  template <class T>
  bool is() const {
    return kind == Message(std::in_place_type<T>).index();
  }
};

Packet encode(Message message);
/// Throws an Error if it is damaged. The sender is another machine, or shares its memory with a driver, so nothing
/// is taken on trust.
Message decode(Packet packet);

}  // namespace retrace
