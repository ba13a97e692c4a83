#include "store/download.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <sstream>
#include <thread>

#include "base/files.hpp"
#include "base/lfs.hpp"
#include "base/text.hpp"
#include "cache/notes.hpp"
#include "store/transfer.hpp"

namespace retrace {
namespace {

constexpr double kLongestPause = 60;

std::string token_from(const fs::path& file) { return std::string(trim(read_file(file, 1 << 16))); }

/// Mesa's CI passes replayer.py's options in this variable. Those that are not about downloads are passed over.
void take_piglit_options(const std::string& arguments, DownloadSettings& settings) {
  std::istringstream words(arguments);
  for (std::string word; words >> word;) {
    const std::size_t equals = word.find('=');
    const std::string name = word.substr(0, equals);
    const auto value = [&] {
      if (equals != std::string::npos) return word.substr(equals + 1);
      if (!(words >> word)) fail("PIGLIT_REPLAY_EXTRA_ARGS: {} lacks its value", name);
      return word;
    };
    if (name == "-c" || name == "--download-caching-proxy-url") settings.caching_proxy = value();
    if (name == "-u" || name == "--download-url" || name == "-m" || name == "--minio_host")
      settings.token_hosts.push_back(value());
    if (name == "-j" || name == "--jwt") settings.token = value();
    if (name == "--jwt-file") settings.token = token_from(value());
    if (name == "-w" || name == "--force-download") settings.force = true;
  }
}

double number_setting(const std::string& variable, double least, double most, double otherwise) {
  const auto text = environment_variable(variable);
  if (!text) return otherwise;
  const auto number = parse_number(*text);
  if (!number || *number < least || *number > most) {
    fail("{} is '{}', which is not a number from {} to {}", variable, *text, least, most);
  }
  return *number;
}

bool is_in_place(const Download& request) {
  std::error_code ignored;
  return fs::is_regular_file(request.destination, ignored) && !fs::is_empty(request.destination, ignored) &&
         !read_lfs_pointer(request.destination) &&
         (request.sha256.empty() || content_hash(request.destination) == to_lower(request.sha256));
}

}  // namespace

DownloadSettings download_settings() {
  DownloadSettings settings;
  take_piglit_options(environment_variable("PIGLIT_REPLAY_EXTRA_ARGS").value_or(""), settings);
  if (const auto proxy = environment_variable("RETRACE_DOWNLOAD_CACHING_PROXY")) settings.caching_proxy = *proxy;
  if (const auto file = environment_variable("RETRACE_DOWNLOAD_TOKEN_FILE")) settings.token = token_from(*file);
  if (const auto token = environment_variable("RETRACE_DOWNLOAD_TOKEN")) settings.token = trim(*token);
  std::string hosts = environment_variable("RETRACE_DOWNLOAD_TOKEN_HOST").value_or("");
  std::ranges::replace(hosts, ',', ' ');
  std::istringstream words(hosts);
  for (std::string host; words >> host;) settings.token_hosts.push_back(host);
  settings.force = number_setting("RETRACE_DOWNLOAD_FORCE", 0, 1, settings.force ? 1 : 0) > 0;
  settings.retries = static_cast<int>(number_setting("RETRACE_DOWNLOAD_RETRIES", 0, 100, settings.retries));
  settings.stall_limit =
      Seconds(number_setting("RETRACE_DOWNLOAD_STALL_SECONDS", 0.1, 3600, settings.stall_limit.count()));
  return settings;
}

std::string download(const Download& request, const DownloadSettings& settings) {
  const std::string shown = public_url(request.url);
  const std::string scheme = to_lower(request.url.substr(0, request.url.find("://")));
  if (!contains(Strings{"http", "https", "file"}, scheme)) {
    fail("cannot download {}: a URL must start with http://, https:// or file://", shown);
  }
  if (settings.token.find_first_of("\r\n") != std::string::npos) fail("the download token must be one line");
  if (settings.show_progress) fmt::print(stderr, "Downloading {}\n", shown);
  for (int retry = 0;; ++retry) {
    const Transfer outcome = transfer(request, settings);
    if (!outcome.sha256.empty()) return outcome.sha256;
    if (!outcome.worth_retrying || retry >= settings.retries) {
      fail("cannot download {}{}: {}", shown, retry > 0 ? fmt::format(" in {} attempts", retry + 1) : "",
           outcome.fault);
    }
    const double pause =
        std::min(std::max(std::ldexp(settings.first_pause.count(), retry), outcome.retry_after), kLongestPause);
    if (settings.show_progress) {
      fmt::print(stderr, "  {}: {}; trying again in {} s\n", request.destination.filename(), outcome.fault, pause);
    }
    std::this_thread::sleep_for(Seconds(pause));
  }
}

bool ensure_downloaded(const Download& request, const DownloadSettings& settings) {
  if (!settings.force && is_in_place(request)) return false;
  // The lock is on the folder, so that no lock file is left among the user's traces.
  const fs::path folder = fs::absolute(request.destination).parent_path();
  make_folder(folder);
  const FileLock turn(folder);
  if (!settings.force && is_in_place(request)) return false;
  download(request, settings);
  return true;
}

}  // namespace retrace
