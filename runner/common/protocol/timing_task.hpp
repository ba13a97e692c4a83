#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/json_fwd.hpp"

namespace retrace {

// A timing task replays up to the frame that Start::frame chooses, and sends FrameReady. It then answers each TimeFrame
// with a FrameTime, so that the host can let two drivers take turns.

enum class Timing {
  loop,  ///< The frame is taken back after each run.
  once,  ///< The frame runs a single time, as the trace has it.
  cold,  ///< In place of all that: replays to the frame's end, and sends ColdStart.
};

struct FrameReady {
  std::size_t frame = 0;
  bool has_gpu_timer = false;
  std::string no_loop_because;  ///< If it is set, the task has ended.

  RETRACE_FIELDS(frame, has_gpu_timer, no_loop_because)
};

struct TimeFrame {
  bool on_gpu = false;  ///< By the GPU's timer, and not by the processor time of the driver's process.
  int runs = 1;
  std::size_t core = 0;  ///< For processor time, all threads move to this core, counted round those that are allowed.

  RETRACE_FIELDS(on_gpu, runs, core)
};

struct FrameTime {
  double seconds = 0;      ///< The mean of the runs; 0 where the GPU's timer gave no time.
  double preemptions = 0;  ///< How often in a run the scheduler took the core from a thread, for processor time.

  RETRACE_FIELDS(seconds, preemptions)
};

struct ColdStart {
  double compile_seconds = 0;    ///< Processor time in compiling, linking, and the first draw with each program.
  std::uint64_t peak_bytes = 0;  ///< Of the resident memory of the driver's process.

  RETRACE_FIELDS(compile_seconds, peak_bytes)
};

}  // namespace retrace
