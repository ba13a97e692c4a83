#pragma once

#include <string>

#include "base/process.hpp"

namespace retrace {

struct DownloadSettings {
  std::string caching_proxy;  ///< Goes in front of each http or https URL, as it is.
  std::string token;          ///< A bearer token. It is never printed, and never follows a redirect.
  Strings token_hosts;        ///< Who may be sent it, besides the proxy: HOST, HOST:PORT or a URL that the user gave.
  bool force = false;         ///< Downloads a file that is there already.
  int retries = 4;
  Seconds stall_limit{30};    ///< An attempt ends after this long without headway.
  Seconds first_pause{0.5};   ///< Before the first retry. It doubles for each further one.
  bool show_progress = true;  ///< On standard error.
};

/// The settings from RETRACE_DOWNLOAD_* and from the download options in PIGLIT_REPLAY_EXTRA_ARGS.
/// Throws an Error for a value that cannot be used.
DownloadSettings download_settings();

struct Download {
  std::string url;  ///< http, https or file. Spaces and other bytes that a URL cannot hold are escaped.
  fs::path destination;
  std::string sha256;  ///< Checked unless empty.
};

/// Fetches a file atomically and returns its SHA-256. Throws an Error that names the URL and the cause.
std::string download(const Download& request, const DownloadSettings& settings);

/// Downloads unless the destination is there (and is no Git LFS pointer, and has the SHA-256 that is asked for).
/// Of several processes at once, one downloads and the others wait. Returns whether this one did.
bool ensure_downloaded(const Download& request, const DownloadSettings& settings);

}  // namespace retrace
