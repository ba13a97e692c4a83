#pragma once

#include <string>
#include <vector>

#include "manifest/document.hpp"

namespace retrace {

/// What a list expects of one trace on one device.
struct PiglitExpectation {
  std::string device;
  std::string checksum;  ///< Empty where the file gives none.
  Strings labels;
  Strings replay_arguments;    ///< For eglretrace. Only a TOML list has this and the next.
  bool runs_alone = false;     ///< No other trace may run beside it, or it declares a need for memory.
  const Node* node = nullptr;  ///< Lives as long as its PiglitFile.

  /// Whether one of its labels tells piglit not to run it.
  bool is_dropped() const;
};

struct PiglitTrace {
  std::string path;  ///< Below the db path and the download URL.
  std::vector<PiglitExpectation> expectations;
  bool is_loopable = true;

  /// Null where the trace is not listed for the device.
  const PiglitExpectation* on(const std::string& device) const;
};

/// piglit's traces.yml, whether `traces` is a list of paths with `expectations` or a map from path to device;
/// or the TOML list of gpu-trace-perf, which took its place in Mesa.
class PiglitFile {
 public:
  /// Throws an Error with the file and the line for any key or value that has no meaning in such a list.
  explicit PiglitFile(Document document);
  PiglitFile(const PiglitFile&) = delete;
  PiglitFile& operator=(const PiglitFile&) = delete;

  /// Whether a manifest is meant as a traces.yml.
  static bool recognises(const Node& root);

  const Document& document() const { return document_; }
  const std::string& download_url() const { return download_url_; }
  const std::vector<PiglitTrace>& traces() const { return traces_; }

  /// Throws Unsupported, with the reason, unless retrace can make checksums like those of this list.
  void require_known_checksums() const;
  /// Sorted.
  Strings devices() const;
  /// Throws an Error that lists the known devices unless this is one of them.
  void require_device(const std::string& device) const;
  /// The device's traces that no label drops, in the file's order. They live as long as this object.
  std::vector<const PiglitTrace*> traces_for(const std::string& device) const;
  /// The same, but it is an Error if that leaves nothing to run.
  std::vector<const PiglitTrace*> traces_to_run(const std::string& device) const;
  /// Null where the file has no such entry.
  const PiglitExpectation* find(const std::string& path, const std::string& device) const;

 private:
  void read_yaml();
  void read_toml();

  Document document_;
  std::string download_url_;
  std::vector<PiglitTrace> traces_;
};

}  // namespace retrace
