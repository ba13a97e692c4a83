// The store's functions as a program, so that tests can call them from many processes and without a driver.
#include <cstdio>

#include "store/download.hpp"
#include "store/pack.hpp"
#include "store/store.hpp"

namespace retrace {
namespace {

/// The trace stays leased until standard input ends.
void show(const StoredTrace& trace) {
  fmt::print("{}\n{}\n", trace.path, trace.sha256);
  std::fflush(stdout);
  std::getchar();
}

void run_action(Strings words) {
  words.resize(5);
  const std::string& action = words[0];
  if (action == "store") show(store_trace({fs::absolute(words[1]), words[2], words[3], words[4]}));
  if (action == "shared")
    show(store_trace({.file = fs::absolute(words[1]), .member = words[2], .shares_archive = true}));
  if (action == "named") show(store_trace_unhashed(source_for_file(words[1])));
  if (action == "plans") fmt::print("{}\n", plan_folder());
  if (action == "pack") pack_trace(words[1], words[2], words[3]);
  if (action == "ensure") fmt::print("{}\n", ensure_downloaded({words[1], words[2], words[3]}, download_settings()));
}

}  // namespace
}  // namespace retrace

int main(int argc, char** argv) {
  try {
    retrace::run_action({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
