#include "manifest/remote.hpp"

#include <wordexp.h>

#include <mutex>

namespace retrace {

Strings words_of_remote(const std::string& command) {
  static std::mutex one_at_a_time;  // wordexp() is not safe for threads.
  const std::lock_guard lock(one_at_a_time);
  wordexp_t found{};
  const int error = ::wordexp(command.c_str(), &found, WRDE_NOCMD | WRDE_UNDEF);
  if (error == WRDE_BADVAL) fail("the remote `{}` names a variable that is not set", command);
  if (error == WRDE_SYNTAX) fail("the remote `{}` has a quote or a bracket that is not closed", command);
  if (error != 0) fail("the remote `{}` needs a shell, and is started without one; quote it, or use sh -c", command);
  Strings words(found.we_wordv, found.we_wordv + found.we_wordc);
  ::wordfree(&found);
  if (words.empty()) fail("the remote `{}` names no program", command);
  return words;
}

}  // namespace retrace
