#pragma once

#include <string_view>

#include "gl/progress_page.hpp"
#include "protocol/messages.hpp"

namespace retrace {

/// The argument with which the worker starts itself again as a driver's process.
constexpr std::string_view kDriverProcessArgument = "--driver-process";

/// What a driver's process gets from the supervisor.
struct DriverDescriptors {
  int socket = -1;
  int page = -1;
  int output = -1;
};

/// After a fork: takes the descriptors, the environment and the folder, if there is one, and does one task.
[[noreturn]] void become_driver_process(DriverDescriptors given, const Environment& environment,
                                        const fs::path& folder);

/// The rest of that, in a process that had to start the program again.
[[noreturn]] void run_driver_process();

/// The text of a literal that a driver's process has noted in its page.
std::string literal_in(const ProgressPage& page, const char* literal);

}  // namespace retrace
