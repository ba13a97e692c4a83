#include <gmock/gmock.h>

#include "base/files.hpp"
#include "base/parallel.hpp"
#include "manifest/manifest_edit.hpp"
#include "support/corpus.hpp"

namespace retrace {
namespace {

Manifest manifest_of(const std::string& text) { return Manifest::from(Document::parse({.text = text}, "m")); }

/// In `marked`, what stands between « and » is to be added, and what stands between ‹ and › to be removed.
std::string without(std::string marked, const std::string& open, const std::string& close) {
  for (auto at = marked.find(open); at != std::string::npos; at = marked.find(open)) {
    marked.erase(at, marked.find(close, at) + close.size() - at);
  }
  for (const std::string_view mark : {"«", "»", "‹", "›"}) {
    for (auto at = marked.find(mark); at != std::string::npos; at = marked.find(mark)) marked.erase(at, mark.size());
  }
  return marked;
}

void expect_edit(const std::string& marked, const std::function<Manifest(const Manifest&)>& edit) {
  for (const char* newline : {"\n", "\r\n"}) {
    const std::string text = join(split(marked, '\n'), newline);
    const std::string before = without(text, "«", "»");
    if (!contains(before, newline)) continue;
    std::string after;
    EXPECT_NO_THROW(after = edit(manifest_of(before)).document.source.text) << before;
    EXPECT_EQ(after, without(text, "‹", "›"));
  }
}

const std::string kYamlHead = "version: 1 # é\ndefaults: {trace_file: t, golden: g}\n";
const std::string kJsonHead = "{\n\t\"version\": 1, \"defaults\": {\"trace_file\": \"t\", \"golden\": \"g\"},\n";

TEST(ManifestEdit, AppendsACaseInTheStyleOfTheFile) {
  for (const std::string& marked : {
           kYamlHead + "cases:\n  - name: a  # first\n    # width: 3\n«  - name: b\n    width: 7\n»\n# The end\n",
           kYamlHead +
               "cases:\n- name: a\n  labels:\n  - x\n# b\n\n- {name: c}\n«- name: b\n  width: 7\n»golden_root: g\n",
           kYamlHead + "cases:\n- name: a\n  derived_from: |\n    - x\n\n    # y\n«- name: b\n  width: 7\n»...\n",
           kYamlHead + "cases: &all\n    - name: a«\n    - name: b\n      width: 7»",
           kYamlHead + "cases: # none yet\n«  - name: b\n    width: 7\n»",
           kYamlHead + "cases:‹ []› # none yet\n«  - name: b\n    width: 7\n»",
           kYamlHead + "«cases:\n  - name: b\n    width: 7\n»",
           kYamlHead + "cases: [{name: 'a]'}, {name: it's}«, {name: b, width: 7}»]\n",
           kYamlHead + "cases: [\n  {name: a}«,» # ]\n«  {name: b, width: 7}\n»]\n",
           kYamlHead + "cases: [\n  {name: a},\n«  {name: b, width: 7}\n»]\n",
           kJsonHead + "\t\"cases\": [«\n\t\t{\n\t\t\t\"name\": \"b\",\n\t\t\t\"width\": 7\n\t\t}\n\t»]\n}",
           kJsonHead + "\t\"cases\": [\n\t\t{\n\t\t\t\"name\": \"a\\\"]\"\n\t\t}«,\n\t\t{\n\t\t\t\"name\": \"b\",\n"
                       "\t\t\t\"width\": 7\n\t\t}»\n\t]\n}\n",
       }) {
    expect_edit(marked, [](const Manifest& manifest) {
      return with_case_appended(manifest, {{"name", "b"}, {"width", std::int64_t{7}}});
    });
  }
}

TEST(ManifestEdit, SetsAnOverrideWhereverTheOverridesAreWritten) {
  const std::string head = kYamlHead + "x-shared: &shared {DirectGLES: {golden: e.png}}\ncases:\n";
  const std::string overrides = "- name: a\n  backend_overrides:";
  for (const std::string& marked : {
           head + "- name: a # x\n«  backend_overrides:\n    DirectVulkan:\n      golden: v.png\n»\n# b\n- name: b\n",
           head + "- {name: a«, backend_overrides: {DirectVulkan: {golden: v.png}}»}\n",
           head + overrides +
               "\n     DirectGLES: {golden: e.png}\n«     DirectVulkan:\n       golden: v.png\n»  width: 1\n",
           head + overrides + "\n    DirectVulkan: {ssim_threshold: 0.9«, golden: v.png»}\n",
           head + overrides + "\n    DirectVulkan:\n      golden: ‹'it''s.png'›«v.png» # old\n",
           head + overrides + "\n    DirectVulkan: {golden: ‹o l#d.png›«v.png» , alternate_golden: x}\n",
           head + overrides + "‹ null›\n«    DirectVulkan:\n      golden: v.png\n»",
           head + overrides + " ‹*shared›«{DirectGLES: {golden: e.png}, DirectVulkan: {golden: v.png}}»\n",
           head + overrides + "\n    <<: *shared\n«    DirectVulkan:\n      golden: v.png\n»",
           head + "- <<: {backend_overrides: *shared}\n  name: a\n"
                  "«  backend_overrides: {DirectGLES: {golden: e.png}, DirectVulkan: {golden: v.png}}\n»",
           std::string(
               "version: 1\ndefaults: {trace_file: t, golden: g, backend_overrides: {DirectVulkan: {ssim_threshold: "
               "0.5}}}\n"
               "cases:\n- name: a\n«  backend_overrides: {DirectVulkan: {ssim_threshold: 0.5, golden: v.png}}\n»"),
           kJsonHead +
               "\t\"cases\": [{\n\t\t\"name\": \"a\"«,\n\t\t\"backend_overrides\": {\n\t\t\t\"DirectVulkan\": {\n"
               "\t\t\t\t\"golden\": \"v.png\"\n\t\t\t}\n\t\t}»\n\t}]\n}",
       }) {
    expect_edit(marked,
                [](const Manifest& manifest) { return with_override_golden(manifest, "a", kDirectVulkan, "v.png"); });
  }
}

TEST(ManifestEdit, AnyTextStaysThatText) {
  for (const char* name : {"true", "1.20", "null", "a: b # c", "*x", "é \"'\\", "- [", "~", " x "}) {
    const Manifest edited = with_case_appended(manifest_of(kYamlHead), {{"name", name}, {"labels", Strings{name}}});
    EXPECT_EQ(edited.cases.at(0).name, name);
    EXPECT_EQ(edited.cases.at(0).labels, Strings{name});
  }
}

TEST(ManifestEdit, RefusesAnEditThatWouldReachOtherCasesOrNotLoad) {
  const Manifest manifest = manifest_of(kYamlHead + "cases:\n- &base\n  name: a\n- {<<: *base, name: b}\n");
  EXPECT_THAT([&] { with_override_golden(manifest, "a", kDirectVulkan, "v.png"); },
              FailsWith("an anchor that others use"));
  EXPECT_THAT([&] { with_override_golden(manifest, "c", kDirectVulkan, "v.png"); }, FailsWith("no case named 'c'"));
  EXPECT_THAT([&] { with_case_appended(manifest, {{"name", "a"}}); }, FailsWith("duplicate trace case"));
}

// Found by the fuzzer: a tag that touches the bracket made the edit start past the end of the text.
TEST(ManifestEdit, RefusesToAddWhereItFindsNoBracket) {
  EXPECT_THAT([] { with_case_appended(manifest_of("!{.%}"), {{"name", "a"}}); }, FailsWith("was left as it is"));
  const Manifest bare_pair = manifest_of(kYamlHead + "cases: [name: a]");
  EXPECT_THAT([&] { with_override_golden(bare_pair, "a", kDirectVulkan, "v.png"); }, FailsWith("with a bracket"));
}

void append_named(const fs::path& path, const std::string& name) {
  edit_manifest(path, [&](const Manifest& manifest) {
    return with_case_appended(manifest, {{"name", name}, {"trace_file", "t"}, {"golden", "g"}});
  });
}

TEST(ManifestEdit, StartsAManifestAndLosesNoEditOfSeveralAtOnce) {
  const TemporaryFolder folder;
  for (const fs::path& path : {folder / "new/cases.yaml", folder / "cases.json"}) {
    parallel_for(8, 4, [&](std::size_t number) { append_named(path, std::to_string(number)); });
    const Manifest manifest = Manifest::read(path);
    EXPECT_EQ(manifest.cases.size(), 8);
    EXPECT_EQ(manifest.document.is_json, path.extension() == ".json");
  }
}

TEST(ManifestEdit, KeepsTheEncodingAndLeavesTheFileAloneOnAFault) {
  const TemporaryFolder folder;
  TextFile file{.text = "# é\r\n", .encoding = "UTF-16LE", .has_byte_order_mark = true};
  write_file(folder / "m.yaml", file.bytes());
  append_named(folder / "m.yaml", "a");
  EXPECT_THROW(append_named(folder / "m.yaml", "a"), Error);
  file.text += "version: 1\r\ncases:\r\n  - name: a\r\n    trace_file: t\r\n    golden: g\r\n";
  EXPECT_EQ(read_file(folder / "m.yaml"), file.bytes());
  EXPECT_TRUE(file.bytes().starts_with("\xFF\xFE#"));
}

}  // namespace
}  // namespace retrace
