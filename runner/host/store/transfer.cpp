#include "store/transfer.hpp"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <exception>
#include <memory>
#include <optional>

#include "base/files.hpp"
#include "base/lfs.hpp"
#include "base/text.hpp"
#include "cache/sizes.hpp"
#include "store/etag.hpp"

namespace retrace {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::array<long, 6> kPassingStatuses = {408, 429, 500, 502, 503, 504};
constexpr std::array kPassingFaults = {CURLE_COULDNT_RESOLVE_PROXY,
                                       CURLE_COULDNT_RESOLVE_HOST,
                                       CURLE_COULDNT_CONNECT,
                                       CURLE_OPERATION_TIMEDOUT,
                                       CURLE_SSL_CONNECT_ERROR,
                                       CURLE_GOT_NOTHING,
                                       CURLE_SEND_ERROR,
                                       CURLE_RECV_ERROR,
                                       CURLE_HTTP2,
                                       CURLE_HTTP2_STREAM};
constexpr const char* kTokenHint =
    "; it got no token: RETRACE_DOWNLOAD_TOKEN goes only to a host in RETRACE_DOWNLOAD_TOKEN_HOST, over https, and "
    "not after a redirect";
constexpr long kMaxRedirects = 10;
/// Less than this within the stall limit counts as nothing, so that a trickle ends too.
constexpr std::uint64_t kLeastHeadway = 1024;
constexpr auto kProgressInterval = std::chrono::seconds(3);

std::string escaped_url(std::string_view url) {
  std::string escaped;
  for (const unsigned char byte : url) {
    const bool plain = byte > ' ' && byte < 0x7f && std::string_view("\"<>\\^`{|}").find(byte) == std::string::npos;
    escaped += plain ? std::string(1, byte) : fmt::format("%{:02X}", byte);
  }
  return escaped;
}

/// Where a request goes, as libcurl reads its URL. All is empty for a text that is none.
struct Origin {
  Origin(const std::string& text, unsigned flags) {
    const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), curl_url_cleanup);
    if (curl_url_set(url.get(), CURLUPART_URL, escaped_url(text).c_str(), CURLU_DEFAULT_SCHEME) != CURLUE_OK) return;
    const auto part = [&](CURLUPart which) {
      char* value = nullptr;
      curl_url_get(url.get(), which, &value, flags);
      const std::unique_ptr<char, decltype(&curl_free)> owner(value, curl_free);
      return to_lower(value != nullptr ? value : "");
    };
    scheme = part(CURLUPART_SCHEME);
    host = part(CURLUPART_HOST);
    port = part(CURLUPART_PORT);
  }

  std::string scheme;
  std::string host;
  std::string port;
};

/// Plain http shows the token to the network, so the user must have written "http://", unless it stays on this machine.
bool may_get_token(const std::string& url, const DownloadSettings& settings) {
  const Origin asked(url, CURLU_DEFAULT_PORT);
  const bool is_private = asked.scheme == "https" || contains(Strings{"localhost", "127.0.0.1", "[::1]"}, asked.host);
  const auto names_it = [&](const std::string& name) {
    const bool is_url = contains(name, "://");
    const Origin named(name, is_url ? CURLU_DEFAULT_PORT : 0);
    return !named.host.empty() && named.host == asked.host && (named.port.empty() || named.port == asked.port) &&
           (is_url ? named.scheme == asked.scheme : is_private);
  };
  return names_it(settings.caching_proxy) || std::ranges::any_of(settings.token_hosts, names_it);
}

/// One request, and what has come of its answer so far.
class Receiver {
 public:
  Receiver(const Download& request, const DownloadSettings& settings, const std::string& url, bool with_token)
      : request_(request), settings_(settings), with_token_(with_token), file_(request.destination) {
    if (!curl_) fail("libcurl cannot be started");
    CURL* curl = curl_.get();
    curl_easy_setopt(curl, CURLOPT_URL, escaped_url(url).c_str());
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, is_local_ ? "file" : "http,https");
    // libcurl would send the token again to the same host, which a store of signed URLs refuses.
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, with_token ? 0L : 1L);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, kMaxRedirects);
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "retrace");
    if (const auto bundle = environment_variable("SSL_CERT_FILE"))
      curl_easy_setopt(curl, CURLOPT_CAINFO, bundle->c_str());
    if (with_token) {
      curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
      curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, settings.token.c_str());
    }
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, this);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_tick);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, this);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  }

  Transfer run() {
    const CURLcode code = curl_easy_perform(curl_.get());
    if (own_fault_) std::rethrow_exception(own_fault_);
    const char* onward = nullptr;
    curl_easy_getinfo(curl_.get(), CURLINFO_REDIRECT_URL, &onward);
    if (with_token_ && onward != nullptr) return Receiver(request_, settings_, onward, false).run();
    long status = 0;
    curl_easy_getinfo(curl_.get(), CURLINFO_RESPONSE_CODE, &status);
    if (code == CURLE_HTTP_RETURNED_ERROR || (code == CURLE_OK && !is_local_ && status != 200)) return refusal(status);
    return code == CURLE_OK ? check_and_keep() : breakdown(code);
  }

 private:
  static std::size_t on_bytes(char* bytes, std::size_t /*one*/, std::size_t size, void* receiver) {
    auto& self = *static_cast<Receiver*>(receiver);
    try {
      self.take({bytes, size});
      return size;
    } catch (...) {
      self.own_fault_ = std::current_exception();
      return 0;
    }
  }

  static int on_tick(void* receiver, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
    const auto& self = *static_cast<Receiver*>(receiver);
    return Clock::now() - self.last_headway_ > self.settings_.stall_limit ? 1 : 0;
  }

  void take(std::string_view bytes) {
    if (!etag_) start_body(bytes);
    if (std::max(received_ + bytes.size(), length_.value_or(0)) > limit_) {
      fail("{}: is larger than the limit of {}; RETRACE_UNPACK_LIMIT sets it", public_url(request_.url),
           size_text(limit_));
    }
    file_.write(bytes);
    hasher_.add(bytes);
    etag_->add(bytes);
    if (received_ % kLeastHeadway + bytes.size() >= kLeastHeadway) last_headway_ = Clock::now();
    received_ += bytes.size();
    show_progress();
  }

  void start_body(std::string_view first_bytes) {
    is_pointer_ = parse_lfs_pointer(first_bytes).has_value();
    curl_off_t length = -1;
    curl_easy_getinfo(curl_.get(), CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    if (length >= 0) length_ = length;
    // A SHA-256 has the last word, since some stores give ETags that only look like an MD5.
    curl_header* header = nullptr;
    const bool has_etag =
        request_.sha256.empty() && curl_easy_header(curl_.get(), "ETag", 0, CURLH_HEADER, -1, &header) == CURLHE_OK;
    etag_.emplace(has_etag ? header->value : "", length_);
  }

  /// Whole lines, since other downloads may share the terminal or the log.
  void show_progress() {
    if (!settings_.show_progress || Clock::now() - last_progress_ < kProgressInterval) return;
    last_progress_ = Clock::now();
    fmt::print(stderr, "  {}: {}{}\n", request_.destination.filename(), size_text(received_),
               length_ ? " of " + size_text(*length_) : "");
  }

  Transfer refusal(long status) const {
    curl_off_t retry_after = 0;
    curl_easy_getinfo(curl_.get(), CURLINFO_RETRY_AFTER, &retry_after);
    const bool lacks_token = (status == 401 || status == 403) && !with_token_;
    return {.fault = fmt::format("the server answered with status {}{}", status, lacks_token ? kTokenHint : ""),
            .worth_retrying = std::ranges::count(kPassingStatuses, status) > 0,
            .retry_after = static_cast<double>(retry_after)};
  }

  Transfer breakdown(CURLcode code) const {
    switch (code) {
      case CURLE_ABORTED_BY_CALLBACK:
        return passing_fault(fmt::format("the server stalled for {} s", settings_.stall_limit.count()));
      case CURLE_PARTIAL_FILE:
        return passing_fault(fmt::format("it was cut short after {}{} bytes", received_,
                                         length_ ? fmt::format(" of {}", *length_) : ""));
      case CURLE_UNSUPPORTED_PROTOCOL:
        return {.fault = "the server's answer, or the place that it redirects to, is neither http nor https"};
      default:
        return {.fault = curl_easy_strerror(code), .worth_retrying = std::ranges::count(kPassingFaults, code) > 0};
    }
  }

  Transfer check_and_keep() {
    const std::string hash = to_hex(hasher_.finish());
    if (!etag_) return passing_fault("it is empty");
    if (is_pointer_) return {.fault = "it is a Git LFS pointer, not the file itself"};
    if (!request_.sha256.empty() && hash != to_lower(request_.sha256)) {
      return passing_fault(fmt::format("its sha256 is {}, not the expected {}", hash, request_.sha256));
    }
    if (!etag_->is_met()) return passing_fault("its content does not match its ETag");
    file_.commit();
    return {.sha256 = hash};
  }

  Transfer passing_fault(std::string fault) const { return {.fault = std::move(fault), .worth_retrying = !is_local_}; }

  const Download& request_;
  const DownloadSettings& settings_;
  const bool with_token_;
  const bool is_local_ = is_file_url(request_.url);
  const std::uint64_t limit_ = unpack_limit();
  AtomicFile file_;
  Hasher hasher_{Hasher::Kind::sha256};
  std::optional<EtagCheck> etag_;  ///< Set with the first byte.
  std::optional<std::uint64_t> length_;
  std::uint64_t received_ = 0;
  bool is_pointer_ = false;
  Clock::time_point last_headway_ = Clock::now();
  Clock::time_point last_progress_ = Clock::now();
  std::exception_ptr own_fault_;
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace

Transfer transfer(const Download& request, const DownloadSettings& settings) {
  const std::string url = is_file_url(request.url) ? request.url : settings.caching_proxy + request.url;
  return Receiver(request, settings, url, !settings.token.empty() && may_get_token(url, settings)).run();
}

bool is_file_url(const std::string& url) { return to_lower(url).starts_with("file:"); }

std::string public_url(const std::string& url) {
  std::string shown = url.substr(0, url.find('?'));
  if (const std::size_t slashes = shown.find("//"); slashes != std::string::npos) {
    const std::size_t host = slashes + 2;
    const std::size_t at = shown.rfind('@', shown.find('/', host));
    if (at != std::string::npos && at >= host) shown.erase(host, at + 1 - host);
  }
  return shown;
}

}  // namespace retrace
