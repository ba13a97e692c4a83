// The first byte of an input says what the rest is: a file as it is, or a stream that goes into Snappy chunks of that
// many bytes. The second form reaches the grammar, and the edges of chunks, without having to guess a compression.
#include <snappy.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

#include "base/files.hpp"
#include "trace/call_store.hpp"
#include "trace/reader.hpp"

namespace {

using namespace retrace;

std::string in_snappy_chunks(std::string_view stream, std::size_t chunk_size) {
  std::string file = "at";
  for (std::size_t start = 0; start < stream.size(); start += chunk_size) {
    const std::string_view chunk = stream.substr(start, chunk_size);
    std::string packed;
    snappy::Compress(chunk.data(), chunk.size(), &packed);
    for (int shift = 0; shift < 32; shift += 8) file += static_cast<char>(packed.size() >> shift);
    file += packed;
  }
  return file;
}

void read_all(const fs::path& path) {
  TraceReader reader(path);
  CallStore store;
  while (const Call* call = reader.next()) {
    store.clear();
    store.add(*call);  // Touches every byte.
    const Call& copy = store.calls().front();
    for (std::size_t i = 0; i < call->arguments.size(); ++i)
      if (reader.describe((*call)[i]) != reader.describe(copy[i])) std::abort();
    if (reader.progress() < 0 || reader.progress() > 1) std::abort();
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const std::string_view rest(reinterpret_cast<const char*>(data) + 1, size - 1);
  const std::string bytes = data[0] == 0 ? std::string(rest) : in_snappy_chunks(rest, data[0]);
  const Descriptor file(memfd_create("trace", 0));
  if (write(file.get(), bytes.data(), bytes.size()) != static_cast<ssize_t>(bytes.size())) std::abort();
  try {
    read_all(fmt::format("/proc/self/fd/{}", file.get()));
  } catch (const Error&) {
    // A refusal is the right answer to most inputs.
  }
  return 0;
}
