#include "gl/pixels.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace retrace {
namespace {

template <class T>
T load(const std::uint8_t* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <class T, class ToByte>
void convert(const Pixels& pixels, Image& image, ToByte to_byte) {
  const std::size_t step = pixels.channels * sizeof(T);
  const std::size_t channel_step = pixels.channels == 1 ? 0 : sizeof(T);
  const std::uint8_t* source = pixels.data.data();
  for (int y = pixels.height - 1; y >= 0; --y) {
    std::uint8_t* target = image.at(0, y);
    for (int x = 0; x < pixels.width; ++x, source += step, target += 3) {
      target[0] = to_byte(load<T>(source));
      target[1] = to_byte(load<T>(source + channel_step));
      target[2] = to_byte(load<T>(source + 2 * channel_step));
    }
  }
}

}  // namespace

double Pixels::value(int x, int y, int channel) const {
  const std::size_t index = (static_cast<std::size_t>(height - 1 - y) * width + x) * channels + channel;
  if (kind == Kind::bytes) return data[index];
  const std::uint8_t* bytes = &data[index * 4];
  if (kind == Kind::floats) return load<float>(bytes);
  return kind == Kind::signed_integers ? static_cast<double>(load<std::int32_t>(bytes)) : load<std::uint32_t>(bytes);
}

Image Pixels::to_image() const {
  Image image = Image::blank(width, height);
  switch (kind) {
    case Kind::bytes:
      convert<std::uint8_t>(*this, image, [](std::uint8_t byte) { return byte; });
      break;
    case Kind::floats:  // Written so that NaN gives 0.
      convert<float>(*this, image, [](float level) { return level > 0 ? std::lrint(std::min(level, 1.0F) * 255) : 0; });
      break;
    case Kind::signed_integers:
      convert<std::int32_t>(*this, image, [](std::int32_t level) { return std::clamp(level, 0, 255); });
      break;
    case Kind::unsigned_integers:
      convert<std::uint32_t>(*this, image, [](std::uint32_t level) { return std::min(level, 255U); });
      break;
  }
  return image;
}

}  // namespace retrace
