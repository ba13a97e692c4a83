// Does what `apitrace info` does: decodes every call of a trace, and counts.
#include <cstdio>

#include "trace/reader.hpp"

int main(int count, char** words) try {
  if (count != 2) retrace::fail("usage: decode_benchmark TRACE");
  retrace::TraceReader reader(words[1]);
  std::size_t calls = 0;
  while (reader.next() != nullptr) ++calls;
  std::printf("%zu\n", calls);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
