// Prints a trace as TraceReader sees it, for tests: trace_dump [--count] FILE.
#include <cstdio>
#include <string_view>

#include "base/text.hpp"
#include "trace/reader.hpp"

namespace {

using namespace retrace;

void print_call(const TraceReader& reader, const Call& call) {
  Strings arguments;
  for (const Value& argument : call.arguments) arguments.push_back(reader.describe(argument));
  fmt::print("{} @{} {}({}){}{}\n", call.number, call.thread, call.name(), join(arguments, ", "),
             call.result.is_null() ? "" : " = " + reader.describe(call.result), call.fake ? " // fake" : "");
}

}  // namespace

int main(int count, char** words) try {
  const bool only_count = count == 3 && words[1] == std::string_view("--count");
  if (count != 2 && !only_count) fail("usage: trace_dump [--count] FILE");
  TraceReader reader(words[count - 1]);
  std::size_t calls = 0;
  for (const Call* call = reader.next(); call != nullptr; call = reader.next(), ++calls)
    if (!only_count) print_call(reader, *call);
  for (const auto& [name, value] : reader.properties()) fmt::print("// {} = {}\n", name, value);
  fmt::print("// version {}, {} calls{}\n", reader.version(), calls, reader.was_cut() ? ", cut" : "");
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
