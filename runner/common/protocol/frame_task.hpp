#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/image.hpp"
#include "protocol/tasks.hpp"

namespace retrace {

// A frame task keeps one frame alive. It sends FrameOpened, and then answers each Question with an Answer or with
// Refused. Where the frame must run again and cannot be rewound, it sends FrameSpent in their place and ends: a driver
// may keep state past its contexts, so only a fresh process can replay the trace again.

/// With neither, the last frame.
struct FrameChoice {
  std::optional<CallNumber> call;
  std::optional<std::size_t> frame;
  bool is_crash = false;  ///< The driver is lost in `call`. The frame ends with that call, which does not run.
  RETRACE_FIELDS(call, frame, is_crash)
};

/// What one process has found out, for the next to go on from. Only the worker reads it.
using FrameNotes = std::map<std::string, std::string>;

struct FrameTask {
  FrameChoice choice;
  bool prints_ir = false;  ///< The driver was told to, and may write it into the working folder.
  FrameNotes notes;
  RETRACE_FIELDS(choice, prints_ir, notes)
};

struct FrameFacts {
  DriverFacts driver;
  std::size_t frame = 0;
  std::size_t frames = 0;
  CallNumber first_call = 0;
  CallNumber last_call = 0;
  std::size_t render_count = 0;
  std::optional<std::size_t> target_render;
  bool fast_forwarded = false;
  std::vector<DriverMessage> messages;
  RETRACE_FIELDS(driver, frame, frames, first_call, last_call, render_count, target_render, fast_forwarded, messages)
};

struct FrameOpened {
  FrameFacts facts;
  std::vector<std::uint64_t> picture_hashes;  ///< After each render.
  std::string fallback;                       ///< Why each run takes a fresh replay; empty while it does not.
  RETRACE_FIELDS(facts, picture_hashes, fallback)
};

struct FrameSpent {
  FrameNotes of_frame;     ///< For the next FrameTask.
  FrameNotes of_question;  ///< For asking again.
  RETRACE_FIELDS(of_frame, of_question)
};

struct Question {
  std::string what;  ///< The last word of a route of docs/frame-server-api.md, or "try" for the newest experiment.
  std::string render;
  std::map<std::string, std::string> parameters;
  std::string experiments;  ///< JSON text.
  FrameNotes notes;
  RETRACE_FIELDS(what, render, parameters, experiments, notes)
};

/// Ends the question in hand, if there is one.
struct Cancel {};

struct Answer {
  std::string json;  ///< Empty where the answer is an image.
  Image image;
  std::string fallback;
  RETRACE_FIELDS(json, fallback)
};

struct Refused {
  std::string kind;  ///< One of those in docs/frame-server-api.md.
  std::string message;
  RETRACE_FIELDS(kind, message)
};

}  // namespace retrace
