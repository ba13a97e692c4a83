#include "compat/mesa/piglit_file.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "compat/mesa/replay_options.hpp"

namespace retrace {
namespace {

/// A value that was left empty, as when all below its key is commented out, counts as absent.
const Node* filled_value(const Node& map, std::string_view key) {
  const Node* value = map.find(key);
  return value == nullptr || value->is_null() ? nullptr : value;
}

PiglitExpectation read_piglit_expectation(const std::string& device, const Node& entry) {
  PiglitExpectation expectation{.device = device, .node = &entry};
  if (const Node* checksum = filled_value(entry, "checksum")) expectation.checksum = checksum->as_text();
  if (const Node* labels = filled_value(entry, "label")) expectation.labels = labels->as_names();
  return expectation;
}

PiglitTrace read_listed_trace(const Node& entry) {
  entry.allow_keys({"path", "expectations", "text"});
  PiglitTrace trace{.path = entry.at("path").as_name()};
  if (const Node* expectations = filled_value(entry, "expectations")) {
    for (const Node& item : expectations->as_list()) {
      item.allow_keys({"device", "checksum", "label", "text"});
      trace.expectations.push_back(read_piglit_expectation(item.at("device").as_name(), item));
    }
  }
  return trace;
}

PiglitTrace read_mapped_trace(const Node& entry) {
  if (trim(entry.key).empty()) fail_at(entry.place(), "a trace's path cannot be empty");
  PiglitTrace trace{.path = entry.key};
  if (entry.is_null()) return trace;
  for (const Node& device : entry.as_map()) {
    if (device.key == "text" && device.is_scalar()) continue;
    if (!device.is_null()) device.allow_keys({"checksum", "label", "text"});
    trace.expectations.push_back(read_piglit_expectation(device.key, device));
  }
  return trace;
}

void refuse_doubled_expectations(const std::vector<PiglitTrace>& traces) {
  std::set<std::pair<std::string_view, std::string_view>> seen;
  for (const PiglitTrace& trace : traces) {
    for (const PiglitExpectation& expectation : trace.expectations) {
      if (!seen.emplace(trace.path, expectation.device).second) {
        fail_at(expectation.node->place(), "{} is listed twice for the device {}", trace.path, expectation.device);
      }
    }
  }
}

}  // namespace

bool PiglitExpectation::is_dropped() const {
  const Strings dropping = {"skip", "hang", "crash", "fail", "unsupported"};
  return std::ranges::any_of(labels, [&](const std::string& label) { return contains(dropping, label); });
}

const PiglitExpectation* PiglitTrace::on(const std::string& device) const {
  const auto found = std::ranges::find(expectations, device, &PiglitExpectation::device);
  return found == expectations.end() ? nullptr : &*found;
}

PiglitFile::PiglitFile(Document document) : document_(std::move(document)) {
  document_.is_toml() ? read_toml() : read_yaml();
  refuse_doubled_expectations(traces_);
}

void PiglitFile::read_yaml() {
  const Node& root = document_.root;
  if (root.is_null()) return;
  const Strings known = {"traces", "traces-db", "text"};
  for (const Node& entry : root.as_map()) {
    const bool holds_anchors = entry.key.starts_with('.') || entry.key.starts_with("x-");
    if (!holds_anchors && !contains(known, entry.key)) entry.fail_as_unknown(known);
  }
  if (const Node* store = filled_value(root, "traces-db")) {
    // The last three name a git repository, as the first files of this kind did. Its checkout is the db path.
    store->allow_keys({"download-url", "repo", "commit", "gitlab-project-url"});
    if (const Node* url = filled_value(*store, "download-url")) download_url_ = url->as_text();
  }
  if (const Node* traces = filled_value(root, "traces")) {
    if (traces->is_scalar()) traces->fail_as_not("a list or a map");
    for (const Node& entry : traces->items) {
      traces_.push_back(traces->is_list() ? read_listed_trace(entry) : read_mapped_trace(entry));
    }
  }
}

void PiglitFile::require_known_checksums() const {
  if (!document_.is_toml()) return;
  throw Unsupported(
      {*document_.path},
      "its checksums are gpu-trace-perf's, and retrace does not know how those are made, so it cannot judge by "
      "them. `retrace compare` holds two drivers against each other, and `retrace convert` makes goldens");
}

bool PiglitFile::recognises(const Node& root) {
  return root.find("cases") == nullptr && (root.find("traces") != nullptr || root.find("traces-db") != nullptr);
}

Strings PiglitFile::devices() const {
  std::set<std::string> names;
  for (const PiglitTrace& trace : traces_) {
    for (const PiglitExpectation& expectation : trace.expectations) names.insert(expectation.device);
  }
  return {names.begin(), names.end()};
}

void PiglitFile::require_device(const std::string& device) const {
  const Strings known = devices();
  if (contains(known, device)) return;
  const Place place{*document_.path};
  if (known.empty()) fail_at(place, "no trace is listed for any device");
  if (device.empty()) fail_at(place, "name a device with --device-name; the known ones are {}", join(known, ", "));
  fail_at(place, "there is no device '{}'; the known ones are {}", device, join(known, ", "));
}

std::vector<const PiglitTrace*> PiglitFile::traces_for(const std::string& device) const {
  require_device(device);
  std::vector<const PiglitTrace*> chosen;
  for (const PiglitTrace& trace : traces_) {
    const PiglitExpectation* expectation = trace.on(device);
    if (expectation != nullptr && !expectation->is_dropped()) chosen.push_back(&trace);
  }
  return chosen;
}

std::vector<const PiglitTrace*> PiglitFile::traces_to_run(const std::string& device) const {
  std::vector<const PiglitTrace*> chosen = traces_for(device);
  if (chosen.empty())
    fail_at({*document_.path}, "{} every trace of the device {}", document_.is_toml() ? "`skip` drops" : "labels drop",
            device);
  return chosen;
}

const PiglitExpectation* PiglitFile::find(const std::string& path, const std::string& device) const {
  for (const PiglitTrace& trace : traces_) {
    if (trace.path == path && trace.on(device) != nullptr) return trace.on(device);
  }
  return nullptr;
}

}  // namespace retrace
