// The faults that cost time or memory.
#include <ctime>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "layer/faults.hpp"
#include "layer/system_driver.hpp"

namespace fault_layer {
namespace {

double processor_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

double amount_of(const char* name) { return std::stod(fault(name).value_or("0")); }

/// Returns the processor time at its end.
double work_until(double end) {
  while (true) {
    if (const double now = processor_seconds(); now >= end) return now;
  }
}

void slow_finish() {
  static double last = processor_seconds();
  call_system("glFinish");
  const double now = processor_seconds();
  last = work_until(now + (now - last) * amount_of("slow") / 100);
}

void yielding_finish() {
  const auto yield = [count = static_cast<int>(amount_of("yield"))] {
    for (int done = 0; done < count; ++done) std::this_thread::yield();
  };
  const std::jthread other(yield);
  yield();
  call_system("glFinish");
}

void slow_link(GLuint program) {
  call_system("glLinkProgram", program);
  work_until(processor_seconds() + amount_of("slow_link") / 1000);
}

void hungry_link(GLuint program) {
  static const std::vector<char> ballast(static_cast<std::size_t>(amount_of("ballast")) << 20, 1);
  call_system("glLinkProgram", program);
}

void timer_result(GLuint, GLenum, GLuint64* result) {
  static GLuint64 now = 0;
  *result = now += static_cast<GLuint64>(amount_of("timer") * 1000);
}

}  // namespace

void* timing_hook_for(std::string_view name) {
  if (name == "glFinish" && fault("slow")) return reinterpret_cast<void*>(slow_finish);
  if (name == "glFinish" && fault("yield")) return reinterpret_cast<void*>(yielding_finish);
  if (name == "glLinkProgram" && fault("slow_link")) return reinterpret_cast<void*>(slow_link);
  if (name == "glLinkProgram" && fault("ballast")) return reinterpret_cast<void*>(hungry_link);
  if (name.starts_with("glGetQueryObjectui64v") && fault("timer")) return reinterpret_cast<void*>(timer_result);
  return nullptr;
}

}  // namespace fault_layer
