#pragma once

#include <optional>
#include <string>

#include "manifest/driver.hpp"

// The commands of piglit's replayer.py. They print what it prints, on standard output.

namespace retrace {

/// replayer.py's options, with its defaults, and a few of ours.
struct PiglitOptions {
  fs::path config;
  std::string device_name;
  bool keep_image = false;
  std::string download_url;
  bool url_is_from_file = false;  ///< Then the user has not named its host, which gets no token.
  std::string caching_proxy_url;
  bool force_download = false;
  std::string minio_host;
  std::string jwt;
  fs::path db_path = "./replayer-db/";
  fs::path output = "./results/";

  DriverChoice driver;
  std::string replayer;
  Strings replay_arguments;  ///< What the list gives eglretrace for the trace in hand.
  double timeout_seconds = 900;
};

/// In order of precedence.
enum class PiglitResult { pass, unsupported, fail, crash };

/// Replays a trace of the db to its last frame and holds the picture against a checksum. Ends with the PIGLIT: line.
PiglitResult piglit_compare_trace(const PiglitOptions& options, const std::string& path, const std::string& checksum);
/// The same for all of a device's traces, whatever comes of each, without the PIGLIT: lines.
PiglitResult piglit_compare_yaml(const PiglitOptions& options, const fs::path& yaml);

/// Measures frame times, which the PIGLIT: line lists in nanoseconds.
PiglitResult piglit_profile_trace(const PiglitOptions& options, const std::string& path);
PiglitResult piglit_profile_yaml(const PiglitOptions& options, const fs::path& yaml);

/// Writes the pictures of `calls` ("7,20-22"; empty for the last frame) into the output folder, in one replay.
PiglitResult piglit_dump(const PiglitOptions& options, const fs::path& trace, const std::string& calls);

PiglitResult piglit_download(const PiglitOptions& options, const std::string& path);

/// The checksum of a PNG or BMP file.
std::string piglit_checksum_of_file(const fs::path& file);

/// `extensions` is a list such as ".trace,.rdc". Without a device, no trace is left out.
std::string piglit_query_traces(const fs::path& yaml, const std::string& device_name,
                                const std::optional<std::string>& extensions, bool with_checksums);
/// Empty where the file has none for this trace.
std::string piglit_query_checksum(const fs::path& yaml, const std::string& device_name, const std::string& path);
std::string piglit_query_download_url(const fs::path& yaml);

}  // namespace retrace
