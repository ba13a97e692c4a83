#include "base/hash.hpp"
#include "compat/mesa/steps.hpp"
#include "image/png.hpp"
#include "manifest/node_text.hpp"

namespace retrace {
namespace {

struct ChecksumVerdict {
  PiglitResult result = PiglitResult::crash;
  std::optional<std::string> checksum;
  std::optional<std::string> picture;  ///< As the PIGLIT: line names it.
};

/// <output>/trace/<device>/<the trace's folder>, never outside the output folder.
fs::path piglit_results_folder(const PiglitOptions& options, const std::string& path) {
  fs::path folder = options.output / "trace";
  for (const fs::path& below : {fs::path(options.device_name), fs::path(path).parent_path()}) {
    for (const fs::path& part : below.relative_path()) folder /= part == ".." ? "__" : part;
  }
  return folder;
}

ChecksumVerdict check_checksum(const PiglitOptions& options, const std::string& path, const std::string& expected) {
  ChecksumVerdict verdict;
  std::string actual;
  verdict.result = crash_on_error([&] {
    const ReplayJob job = piglit_job_in_db(options, path);
    const fs::path& trace = job.task.trace;
    const Replay replayed = replay_aloud(job);
    const auto& [call, picture] = *replayed.pictures.rbegin();
    verdict.checksum = actual = md5(picture.bytes());
    const fs::path folder = piglit_results_folder(options, path);
    make_folder(folder);
    if (actual == expected && !options.keep_image) {
      verdict.picture = expected + ".png";
    } else {
      const fs::path file = folder / fmt::format("{}-{}.png", piglit_picture_name(trace, call), actual);
      write_png(file, picture);
      verdict.picture = file;
    }
    return actual == expected ? PiglitResult::pass : PiglitResult::fail;
  });

  // Scripts that update checksums from a job's log look for these lines.
  fmt::print("[check_image]\n    actual: {}\n  expected: {}\n", actual.empty() ? "error" : actual, expected);
  if (verdict.result == PiglitResult::unsupported) {
    fmt::print("[check_image] Unsupported, so not replayed:\n  {}\n\n", path);
  } else if (verdict.result == PiglitResult::crash) {
    fmt::print("[check_image] No picture for:\n  {}\n\n", path);
  } else {
    fmt::print("[check_image] Images {} for:\n  {}\n\n", actual == expected ? "match" : "differ", path);
  }
  return verdict;
}

}  // namespace

PiglitResult piglit_compare_trace(const PiglitOptions& options, const std::string& path, const std::string& checksum) {
  constexpr std::size_t kDigitsOfGpuTracePerf = 64;
  if (checksum.size() == kDigitsOfGpuTracePerf)
    fail("a checksum of 64 digits is gpu-trace-perf's, and retrace does not know how those are made");
  const ChecksumVerdict verdict = check_checksum(options, path, checksum);
  const auto quoted = [](const std::optional<std::string>& text) { return text ? json_quoted(*text, true) : "null"; };
  print_piglit_line(
      path,
      fmt::format(R"("checksum_ref": {}, "checksum_render": {}, "image_ref": {}, "image_render": {})", quoted(checksum),
                  quoted(verdict.checksum), quoted(checksum + ".png"), quoted(verdict.picture)),
      verdict.result);
  return verdict.result;
}

PiglitResult piglit_compare_yaml(const PiglitOptions& options, const fs::path& yaml) {
  return for_each_piglit_trace(options, yaml, "", [](const auto&... trace) { return check_checksum(trace...).result; });
}

}  // namespace retrace
