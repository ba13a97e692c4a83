#pragma once

#include <string>

#include "store/download.hpp"

namespace retrace {

/// How one attempt at a download ended.
struct Transfer {
  std::string sha256;  ///< Empty if it failed, and the destination is then untouched.
  std::string fault;
  bool worth_retrying = false;
  double retry_after = 0;  ///< Seconds that the server asked for.
};

/// A fault on this side, such as a full disk, is thrown as an Error.
Transfer transfer(const Download& request, const DownloadSettings& settings);

bool is_file_url(const std::string& url);

/// The URL without the parts that may hold a secret: the user, the password and the query.
std::string public_url(const std::string& url);

}  // namespace retrace
