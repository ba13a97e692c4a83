#include "base/hash.hpp"

#include <nettle/md5.h>
#include <nettle/nettle-meta.h>
#include <nettle/sha2.h>

#include "base/files.hpp"

namespace retrace {
namespace {

std::string hex_digest(Hasher::Kind kind, std::string_view bytes) {
  Hasher hasher(kind);
  hasher.add(bytes);
  return to_hex(hasher.finish());
}

}  // namespace

struct Hasher::State {
  const nettle_hash* algorithm;
  union {
    sha256_ctx sha256;
    md5_ctx md5;
  } context;
};

Hasher::Hasher(Kind kind) : state_(std::make_unique<State>()) {
  state_->algorithm = kind == Kind::md5 ? &nettle_md5 : &nettle_sha256;
  state_->algorithm->init(&state_->context);
}

Hasher::Hasher(Hasher&&) noexcept = default;
Hasher& Hasher::operator=(Hasher&&) noexcept = default;
Hasher::~Hasher() = default;

void Hasher::add(std::string_view bytes) {
  if (bytes.empty()) return;
  state_->algorithm->update(&state_->context, bytes.size(), reinterpret_cast<const std::uint8_t*>(bytes.data()));
}

std::string Hasher::finish() {
  std::string digest(state_->algorithm->digest_size, '\0');
  state_->algorithm->digest(&state_->context, digest.size(), reinterpret_cast<std::uint8_t*>(digest.data()));
  return digest;
}

std::string to_hex(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return text;
}

std::string sha256(std::string_view bytes) { return hex_digest(Hasher::Kind::sha256, bytes); }

std::string md5(std::string_view bytes) { return hex_digest(Hasher::Kind::md5, bytes); }

std::string sha256_of_file(const fs::path& path) {
  const Descriptor file = open_for_reading(path);
  Hasher hasher(Hasher::Kind::sha256);
  std::string block(1 << 17, '\0');
  while (const std::size_t count = read_some(file, block.data(), block.size(), path)) {
    hasher.add({block.data(), count});
  }
  return to_hex(hasher.finish());
}

}  // namespace retrace
