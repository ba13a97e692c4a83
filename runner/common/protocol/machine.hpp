#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/process.hpp"

namespace retrace {

/// A process that runs beside the replay, such as virgl's vtest server.
struct HelperProcess {
  Strings command;
  Strings es_arguments;  ///< Added to the command, unless the driver has no OpenGL ES.
  Environment environment;
  fs::path socket;  ///< It is ready once it listens here. Runs that share a socket take turns.
  std::string install_hint;
  RETRACE_FIELDS(command, environment, socket, install_hint)
};

// What the host and the worker say about the worker's machine, on kMachineStream. The worker answers each request with
// a Reply or with Failed. A path in a Reply is only ever sent back to the worker.
namespace machine {

/// The worker's first message.
struct Hello {
  Environment environment;
  std::string gpu;       ///< The device file of a GPU, if there is one.
  int architecture = 0;  ///< As an ELF header has it.
  RETRACE_FIELDS(environment, gpu, architecture)
};

/// Comes twice a second whatever the worker is doing, so that a dead line is not taken for a driver that hangs.
struct Alive {};

struct Reply {
  Strings texts;
  RETRACE_FIELDS(texts)
};

/// Gives the paths that match these shell patterns.
struct FindFiles {
  Strings patterns;
  std::string holding;  ///< If it is set, only files with this text in them count.
  RETRACE_FIELDS(patterns, holding)
};

/// Gives each path without links.
struct ResolvePaths {
  Strings paths;
  RETRACE_FIELDS(paths)
};

/// Gives the path of a new file in a folder that goes with the worker; without a text, that of a new folder.
struct MakeTemporary {
  std::string name;
  std::string text;
  RETRACE_FIELDS(name, text)
};

/// Gives the path of this file in the worker's cache, and the folder for plans. If the cache lacks it, an empty Reply
/// comes first, and the host sends FileBytes up to an empty one.
struct OfferFile {
  std::string name;
  std::string hash;  ///< XXH3.
  std::uint64_t size = 0;
  bool is_library = false;  ///< Libraries get paths in one folder, since they may look for each other there.
  RETRACE_FIELDS(name, hash, size, is_library)
};

struct FileBytes {
  std::vector<std::uint8_t> bytes;
};

/// Ends any helper that runs, and is answered once this one is ready. What it prints comes as Log.
struct StartHelper {
  HelperProcess helper;
  RETRACE_FIELDS(helper)
};

/// Fails unless the helper still runs, and is still the one that listens.
struct ProveHelper {};

/// Gives a sentence on how the helper ended, unless it still runs.
struct AskHelperEnding {};

}  // namespace machine

}  // namespace retrace
