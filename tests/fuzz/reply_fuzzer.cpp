// An input is what a remote sends: it goes through the host's Channel and decode_reply(), and what passes must be
// harmless. The first byte says what the rest is: the stream as it is, or the fields of one message of that kind, which
// reaches the messages without having to guess their sizes.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "protocol/channel.hpp"
#include "protocol/checks.hpp"

namespace {

using namespace retrace;

void require(bool holds) {
  if (!holds) std::abort();
}

template <class T>
void check_message(const T& message) {
  if constexpr (requires { message.image; }) {
    const Image& image = message.image;
    require(image.empty() || image.at(image.width - 1, image.height - 1) + image.channels == &image.pixels.back() + 1);
  }
  if constexpr (std::is_same_v<T, Attachment>) require(!contains(message.facts.attachment, "/"));
  if constexpr (std::is_same_v<T, RenderFacts>) {
    for (const ShaderText& shader : message.shaders) require(!contains(shader.stage, "/"));
  }
  if constexpr (std::is_same_v<T, BisectStop>) {
    for (const RenderOutput& output : message.outputs) {
      require(output.width >= 0 && output.height >= 0 && std::int64_t{output.width} * output.height <= kMaxImagePixels);
    }
  }
}

void take(Packet packet) {
  std::visit([](const auto& message) { check_message(message); }, decode_reply(std::move(packet)));
}

void read_stream(const std::uint8_t* data, std::size_t size) {
  Descriptor file(memfd_create("replies", 0));
  require(pwrite(file.get(), data, size, 0) == static_cast<ssize_t>(size));
  Channel channel(std::move(file), Descriptor(open("/dev/null", O_WRONLY)));
  while (!channel.is_closed()) {
    if (std::optional<Packet> packet = channel.receive(Seconds::zero())) take(std::move(*packet));
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  try {
    if (data[0] == 0) {
      read_stream(data + 1, size - 1);
    } else {
      constexpr std::size_t kOnePixel = 4;
      take({.kind = data[0], .fields = {data + 1, data + size}, .payload = std::vector<std::uint8_t>(kOnePixel)});
    }
  } catch (const Error&) {
    // A refusal is the right answer to most inputs.
  }
  return 0;
}
