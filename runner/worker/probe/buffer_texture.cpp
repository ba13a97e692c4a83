#include "probe/buffer_texture.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "gl/buffer_targets.hpp"

namespace retrace {
namespace {

GLint setting_of_buffer_texture(GLenum name) {
  GLint value = 0;
  glGetTexLevelParameteriv(GL_TEXTURE_BUFFER, 0, name, &value);
  return value;
}

float half_to_float(std::uint32_t half) {
  const int exponent = static_cast<int>(half >> 10 & 31);
  const auto fraction = static_cast<float>(half & 1023);
  const float size =
      exponent == 31 ? HUGE_VALF : std::ldexp(exponent == 0 ? fraction : 1024 + fraction, std::max(exponent, 1) - 25);
  return half >> 15 != 0 ? -size : size;
}

/// One stored channel as the 32 bits of a float or an integer.
std::uint32_t widened(std::uint32_t stored, int bits, GLint type) {
  if (type == GL_INT) return static_cast<std::int32_t>(stored << (32 - bits)) >> (32 - bits);
  if (type == GL_UNSIGNED_INT || bits == 32) return stored;
  return std::bit_cast<std::uint32_t>(
      type == GL_FLOAT ? half_to_float(stored) : static_cast<float>(stored) / static_cast<float>((1 << bits) - 1));
}

}  // namespace

Pixels read_buffer_texture(const TextureLevel& level) {
  constexpr int kRowLength = 256;
  constexpr int kMostTexels = kRowLength * 32768;
  const GLint type = setting_of_buffer_texture(GL_TEXTURE_RED_TYPE);
  const int bits = setting_of_buffer_texture(GL_TEXTURE_RED_SIZE);
  if (bits != 8 && bits != 16 && bits != 32) fail("the driver does not tell the format of the buffer texture");
  int channels = 1;
  for (const GLenum size : {GL_TEXTURE_GREEN_SIZE, GL_TEXTURE_BLUE_SIZE, GL_TEXTURE_ALPHA_SIZE})
    channels += setting_of_buffer_texture(size) > 0 ? 1 : 0;
  const std::size_t texel_size = static_cast<std::size_t>(channels) * bits / 8;
  const std::vector<std::uint8_t> bytes =
      read_buffer({static_cast<GLuint>(setting_of_buffer_texture(GL_TEXTURE_BUFFER_DATA_STORE_BINDING)),
                   setting_of_buffer_texture(GL_TEXTURE_BUFFER_OFFSET),
                   static_cast<GLint64>(std::min(level.width, kMostTexels) * texel_size)});
  const auto texels = static_cast<int>(bytes.size() / texel_size);

  Pixels pixels{.width = std::min(texels, kRowLength),
                .height = (texels + kRowLength - 1) / kRowLength,
                .kind = type == GL_INT            ? Pixels::Kind::signed_integers
                        : type == GL_UNSIGNED_INT ? Pixels::Kind::unsigned_integers
                                                  : Pixels::Kind::floats};
  pixels.data.resize(std::size_t{16} * pixels.width * pixels.height);
  for (int texel = 0; texel < texels; ++texel) {
    const std::size_t place =
        static_cast<std::size_t>(pixels.height - 1 - texel / kRowLength) * pixels.width + texel % kRowLength;
    for (int channel = 0; channel < channels; ++channel) {
      std::uint32_t value = 0;
      std::memcpy(&value, &bytes[texel * texel_size + channel * bits / 8], bits / 8);
      value = widened(value, bits, type);
      std::memcpy(&pixels.data[(place * 4 + channel) * sizeof value], &value, sizeof value);
    }
  }
  return pixels;
}

}  // namespace retrace
