#include "compat/mesa/piglit_checksums.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "compat/mesa/piglit_file.hpp"

namespace retrace {
namespace {

/// Without quotes, piglit would read a checksum that happens to have no letter as a number.
std::string as_new_scalar(const std::string& checksum) {
  return checksum.find_first_not_of("0123456789e") == std::string::npos ? '"' + checksum + '"' : checksum;
}

void replace_checksum(std::string& text, const Node& old, const std::string& checksum) {
  const std::size_t after_colon = std::min(text.find(':', old.key_offset), text.size() - 1) + 1;
  const std::size_t start = std::min(text.find_first_not_of(" \t", after_colon), text.size());
  const std::size_t length = std::min(text.find_first_of(" \t\r\n,}", start), text.size()) - start;
  if (old.is_null() && (length == 0 || text[start] == '#')) {
    text.insert(after_colon, " " + as_new_scalar(checksum));
  } else if (old.text.empty() && old.quoted) {
    text.insert(start + 1, checksum);
  } else if (old.is_null() || text[start] == '*') {
    text.replace(start, length, as_new_scalar(checksum));
  } else if (const std::size_t at = text.find(old.text, old.offset); at != std::string::npos) {
    text.replace(at, old.text.size(), old.quoted ? checksum : as_new_scalar(checksum));
  }
}

/// Gives an entry without a checksum of its own one, on the line below its device.
void insert_checksum(TextFile& file, const Node& entry, const std::string& checksum) {
  std::string& text = file.text;
  const std::string pair = "checksum: " + as_new_scalar(checksum);
  if (entry.flow) {
    text.insert(text.find('{', entry.offset) + 1, entry.items.empty() ? pair : pair + ", ");
    return;
  }
  const auto column_of = [&](std::size_t offset) { return offset - (text.find_last_of("\r\n", offset) + 1); };
  const Node& device = entry.key.empty() ? entry.at("device") : entry;
  const std::size_t line_end = std::min(text.find_first_of("\r\n", device.key_offset), text.size());
  std::size_t column = column_of(device.key_offset);
  if (entry.is_null()) {
    column += 2;
  } else if (&device == &entry) {
    column = column_of(entry.items.front().borrowed ? text.find("<<", line_end) : entry.items.front().key_offset);
  }
  text.insert(line_end, fmt::format("{}{:{}}{}", file.newline(), "", column, pair));
}

/// Every checksum of a file, with one of them replaced.
Strings checksums_of(const PiglitFile& file, const PiglitExpectation* changed, const std::string& checksum) {
  Strings all;
  for (const PiglitTrace& trace : file.traces()) {
    for (const PiglitExpectation& one : trace.expectations) all.push_back(&one == changed ? checksum : one.checksum);
  }
  return all;
}

/// An edit of the text can reach further than it seems, through anchors, so its result is read again.
bool changes_nothing_else(const TextFile& edited, const fs::path& path, const Strings& wanted) {
  try {
    return checksums_of(PiglitFile(Document::parse(edited, path)), nullptr, {}) == wanted;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

void rewrite_checksum(const fs::path& manifest, const std::string& trace, const std::string& device,
                      const std::string& checksum) {
  // The file itself is replaced, so the lock is on its folder.
  const FileLock turn(fs::weakly_canonical(fs::absolute(manifest)).parent_path());
  const PiglitFile file(Document::read(manifest));
  const PiglitExpectation* expectation = file.find(trace, device);
  if (expectation == nullptr) fail_at({manifest}, "no longer lists {} for the device {}", trace, device);
  if (expectation->checksum == checksum) return;

  const Node& entry = *expectation->node;
  const Strings wanted = checksums_of(file, expectation, checksum);
  const auto save_if_right = [&](const auto& edit) {
    TextFile edited = file.document().source;
    edit(edited);
    if (!changes_nothing_else(edited, manifest, wanted)) return false;
    write_file(manifest, edited.bytes(), true);
    return true;
  };
  const Node* old = entry.find("checksum");
  if (old != nullptr && save_if_right([&](TextFile& edited) { replace_checksum(edited.text, *old, checksum); })) return;
  if (!entry.borrowed && save_if_right([&](TextFile& edited) { insert_checksum(edited, entry, checksum); })) return;
  fail_at(entry.place(), "the checksum of {} on {} cannot change alone, as an anchor shares it: set it to {} by hand",
          trace, device, checksum);
}

}  // namespace retrace
