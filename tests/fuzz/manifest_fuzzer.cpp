// Any bytes as a manifest: they load, list and take edits, or they give an Error.
#include <cstddef>
#include <cstdint>

#include "compat/mesa/piglit_rows.hpp"
#include "compat/mobilegl/case_listing.hpp"
#include "manifest/manifest_edit.hpp"

namespace {

void allowing_errors(const std::function<void()>& work) {
  try {
    work();
  } catch (const retrace::Error&) {
    return;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace retrace;
  allowing_errors([&] {
    const fs::path path = "/nonexistent/manifest";
    Document document = Document::parse(TextFile::decode({reinterpret_cast<const char*>(data), size}, path), path);
    if (PiglitFile::recognises(document.root)) {
      piglit_rows(PiglitFile(std::move(document)), {.device_name = "device"});
      return;
    }
    const Manifest manifest = Manifest::from(std::move(document));
    rows_of(manifest, {});
    for (const char* format : {"github-apk-transport-shard-matrix", "fixture-manifest", "cmake"}) {
      allowing_errors([&] { case_listing(manifest, {.format = format}); });
    }
    allowing_errors([&] { with_case_appended(manifest, {{"name", "new"}, {"trace_file", "t"}, {"golden", "g"}}); });
    if (!manifest.cases.empty()) with_override_golden(manifest, manifest.cases[0].name, kDirectVulkan, "own.png");
  });
  return 0;
}
