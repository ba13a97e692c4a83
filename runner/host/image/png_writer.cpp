#include <spng.h>
#include <zlib.h>

#include <memory>
#include <vector>

#include "base/files.hpp"
#include "image/png.hpp"

namespace retrace {
namespace {

struct Compression {
  int level;
  int filters;
  int strategy;
};

void check_encoder(int status) {
  if (status != SPNG_OK) fail("cannot write a PNG file: {}", spng_strerror(status));
}

/// They point into `notes`.
std::vector<spng_text> text_chunks(PngNotes& notes) {
  static char no_language[] = "";
  std::vector<spng_text> chunks;
  for (auto& [keyword, text] : notes) {
    if (text.empty()) continue;
    spng_text chunk{.type = SPNG_ITXT,
                    .length = text.size(),
                    .text = text.data(),
                    .language_tag = no_language,
                    .translated_keyword = no_language};
    if (keyword.size() >= sizeof chunk.keyword) check_encoder(SPNG_ETEXT_KEYWORD);
    keyword.copy(chunk.keyword, keyword.size());
    chunks.push_back(chunk);
  }
  return chunks;
}

std::string encode_with(const Image& image, const Compression& compression, PngNotes notes) {
  std::string png;
  std::vector<spng_text> texts = text_chunks(notes);
  const std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)> encoder(spng_ctx_new(SPNG_CTX_ENCODER), spng_ctx_free);
  const auto append = [](spng_ctx*, void* out, void* bytes, std::size_t size) {
    static_cast<std::string*>(out)->append(static_cast<const char*>(bytes), size);
    return 0;
  };
  spng_ihdr header{.width = static_cast<std::uint32_t>(image.width),
                   .height = static_cast<std::uint32_t>(image.height),
                   .bit_depth = 8,
                   .color_type = SPNG_COLOR_TYPE_TRUECOLOR};
  if (image.channels == 4) header.color_type = SPNG_COLOR_TYPE_TRUECOLOR_ALPHA;
  check_encoder(spng_set_png_stream(encoder.get(), append, &png));
  check_encoder(spng_set_ihdr(encoder.get(), &header));
  check_encoder(spng_set_option(encoder.get(), SPNG_IMG_COMPRESSION_LEVEL, compression.level));
  check_encoder(spng_set_option(encoder.get(), SPNG_FILTER_CHOICE, compression.filters));
  check_encoder(spng_set_option(encoder.get(), SPNG_IMG_COMPRESSION_STRATEGY, compression.strategy));
  if (!texts.empty()) check_encoder(spng_set_text(encoder.get(), texts.data(), texts.size()));
  check_encoder(
      spng_encode_image(encoder.get(), image.pixels.data(), image.pixels.size(), SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE));
  return png;
}

}  // namespace

std::string encode_png(const Image& image, PngEffort effort, const PngNotes& notes) {
  if (image.empty()) fail("a picture without pixels cannot be written as a PNG file");
  if (effort == PngEffort::fast) return encode_with(image, {1, SPNG_FILTER_CHOICE_SUB, Z_RLE}, notes);
  // Filters shrink shaded pictures, and enlarge those of few colours.
  const std::string filtered = encode_with(image, {7, SPNG_FILTER_CHOICE_ALL, Z_FILTERED}, notes);
  const std::string plain = encode_with(image, {7, SPNG_DISABLE_FILTERING, Z_DEFAULT_STRATEGY}, notes);
  return filtered.size() < plain.size() ? filtered : plain;
}

void write_png(const fs::path& path, const Image& image, PngEffort effort, const PngNotes& notes) {
  write_file(path, encode_png(image, effort, notes), effort == PngEffort::small);
}

}  // namespace retrace
