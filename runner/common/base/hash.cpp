#include "base/hash.hpp"

#include <nettle/md5.h>
#include <nettle/nettle-meta.h>
#include <nettle/sha2.h>
#include <xxhash.h>

#include <new>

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
  std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> xxh3{nullptr, XXH3_freeState};  ///< In place of those.
};

Hasher::Hasher(Kind kind) : state_(std::make_unique<State>()) {
  if (kind == Kind::xxh3) {
    state_->xxh3.reset(XXH3_createState());
    if (XXH3_128bits_reset(state_->xxh3.get()) != XXH_OK) throw std::bad_alloc();
    return;
  }
  state_->algorithm = kind == Kind::md5 ? &nettle_md5 : &nettle_sha256;
  state_->algorithm->init(&state_->context);
}

Hasher::Hasher(Hasher&&) noexcept = default;
Hasher& Hasher::operator=(Hasher&&) noexcept = default;
Hasher::~Hasher() = default;

void Hasher::add(std::string_view bytes) {
  if (bytes.empty()) return;
  if (state_->xxh3) {
    XXH3_128bits_update(state_->xxh3.get(), bytes.data(), bytes.size());
    return;
  }
  state_->algorithm->update(&state_->context, bytes.size(), reinterpret_cast<const std::uint8_t*>(bytes.data()));
}

std::string Hasher::finish() {
  if (state_->xxh3) {
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits_digest(state_->xxh3.get()));
    XXH3_128bits_reset(state_->xxh3.get());
    return {std::begin(canonical.digest), std::end(canonical.digest)};
  }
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

std::string file_hash(const fs::path& path, Hasher::Kind kind) {
  const Descriptor file = open_for_reading(path);
  Hasher hasher(kind);
  std::string block(1 << 17, '\0');
  while (const std::size_t count = read_some(file, block.data(), block.size(), path)) {
    hasher.add({block.data(), count});
  }
  return to_hex(hasher.finish());
}

}  // namespace retrace
