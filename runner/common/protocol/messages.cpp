#include "protocol/messages.hpp"

#include <utility>

#include "base/json.hpp"
#include "protocol/checks.hpp"

namespace retrace {
namespace {

template <class T>
Packet encode_one(T& message) {
  Packet packet;
  Json fields = Json::object();
  if constexpr (requires { message.fields(); }) fields = message;
  if constexpr (requires { message.bytes; }) packet.payload = std::move(message.bytes);
  if constexpr (requires { message.image; }) {
    fields["image"] = {message.image.width, message.image.height, message.image.channels};
    packet.payload = std::move(message.image.pixels);
  }
  packet.fields = Json::to_msgpack(fields);
  return packet;
}

Image decode_image(const Json& shape, std::vector<std::uint8_t> pixels) {
  Image image{shape.at(0), shape.at(1), shape.at(2), std::move(pixels)};
  const bool is_sound = is_possible_size(image.width, image.height) && (image.channels == 3 || image.channels == 4) &&
                        std::uint64_t(image.width) * image.height * image.channels == image.pixels.size();
  if (!is_sound) fail("a picture's size does not fit its pixels");
  return image;
}

template <std::size_t kind = 0>
Message decode_from(Packet& packet, const Json& fields) {
  if constexpr (kind == std::variant_size_v<Message>) {
    fail("its kind is unknown");
  } else {
    if (packet.kind != kind) return decode_from<kind + 1>(packet, fields);
    std::variant_alternative_t<kind, Message> message;
    if constexpr (requires { message.fields(); }) fields.get_to(message);
    if constexpr (requires { message.bytes; }) message.bytes = std::move(packet.payload);
    if constexpr (requires { message.image; })
      message.image = decode_image(fields.at("image"), std::move(packet.payload));
    return message;
  }
}

}  // namespace

Packet encode(Message message) {
  Packet packet = std::visit([](auto& one) { return encode_one(one); }, message);
  packet.kind = message.index();
  return packet;
}

Message decode(Packet packet) try {
  Message message = decode_from(packet, read_fields(packet.fields));
  check_values(message);
  return message;
} catch (const std::exception& error) {
  fail("a damaged message came: {}", error.what());
}

}  // namespace retrace
