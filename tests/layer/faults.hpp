#pragma once

#include <optional>
#include <string>
#include <string_view>

// RETRACE_FAULT is a list with commas. Draws count from 1: array draws, glDrawPixels and calls of display lists.
//   drop:N  tint:N  error:N  crash:N  exit:N  hang:N   leave out, discolour, raise a GL error in, crash in, exit with 0
//                                                      in, or hang in draw N
//   tint_from:N      discolours draw N and all later ones
//   tint_texture:N   discolours every draw that has the driver's texture N bound
//   stale:N          leaves out the Nth draw since pixels were last read
//   refuse_clear     raises a GL error in place of each glClear of colour alone
//   edit:OLD=NEW     builds every shader with NEW in place of OLD, like a compiler with a bug
//   junk             a 2D texture that is given no pixels starts with junk, which differs from process to process
//   renumber         hands out other object names and uniform locations than the driver's
//   strict_flush     writes to a persistent explicit-flush map are not seen until they are flushed
//   once:FILE        no fault applies if FILE exists; the first run makes it
//   unset:NAME       the driver beneath does not see this variable, and so ignores a mode in silence
//   show:NAME        prints whether this variable is set
//   mute_debug       the debug callback is never called
//   renderer:TEXT    GL_RENDERER
//   flood:N          prints N megabytes
//   calls:FILE       appends the name of each GL function that is called
//   swallow:NAME     with calls: from the first call of NAME on, only queries go on to the driver, and each other
//                    call is listed with its integer arguments
//   lack:NAME        has no such function, for array draws, glUniform4f and glMapBufferRange
//   stub:NAME        that function does nothing, and returns 1
//   crash_in:NAME    crashes in that GL or EGL function, or with `exit`, when the process ends
//   slow:PERCENT     glFinish works on, for this share of the processor time since the last one
//   yield:N          in glFinish, two threads offer each other the core this many times
//   slow_link:MS     each link takes this much more processor time
//   ballast:MIB      the first link takes this much more memory
//   timer:US         each timestamp that is read lies this much after the last
// With MOBILEGL_BACKEND_TYPE it stands in for MobileGL: it obeys its variables, has its renderer and writes its logs.
//   mobilegl         it also has the habits that half_written.cpp lists, and needs no MOBILEGL_BACKEND_TYPE
//   backend:NAME     runs that backend, whatever the variable says
//   no_server_log    writes no mobilegl.server.log
//   log:FILE=TEXT    writes the line into that file of the log's folder
//   ignore_modes     as a build without verify, inproc and spawn
//   fatal:FILE       writes a Fatal{ line into that file of the log's folder

namespace fault_layer {

/// The text after the colon, which may be empty, if that fault was asked for.
std::optional<std::string> fault(std::string_view name);

/// DirectGLES or DirectVulkan where it stands in for MobileGL, and else empty.
std::string mobilegl_backend();

/// Adds a line to MobileGL's log, or to another file of its folder.
void write_mobilegl_log(const std::string& line, const std::string& file = "");

/// What stands in for a function under a fault that costs time or memory; null if nothing does.
void* timing_hook_for(std::string_view name);

[[noreturn]] void crash(int signal);

/// Applies the faults that come before the driver is loaded.
void prepare_process();

}  // namespace fault_layer
