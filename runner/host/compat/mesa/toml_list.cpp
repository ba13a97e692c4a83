#include <climits>

#include "compat/mesa/piglit_file.hpp"

namespace retrace {
namespace {

bool is_set(const Node& table, std::string_view key) { return table.find(key) != nullptr && table.at(key).as_bool(); }

/// Whether it names an amount of memory.
bool read_memory(const Node& table) {
  bool is_named = false;
  for (const char* key : {"vram", "sysmem"}) {
    if (const Node* megabytes = table.find(key)) is_named |= megabytes->as_integer(0, INT_MAX) > 0;
  }
  return is_named;
}

void add_replay_arguments(const Node& table, Strings& arguments) {
  if (const Node* list = table.find("replay_args")) {
    for (const Node& word : list->as_list()) arguments.push_back(word.as_text());
  }
}

PiglitTrace read_toml_trace(const Node& entry) {
  entry.allow_keys({"path", "devices", "nonloopable", "replay_args", "vram", "sysmem"});
  PiglitTrace trace{.path = entry.at("path").as_name(), .is_loopable = !is_set(entry, "nonloopable")};
  PiglitExpectation for_all{.runs_alone = read_memory(entry)};
  add_replay_arguments(entry, for_all.replay_arguments);
  if (entry.find("devices") == nullptr) return trace;
  for (const Node& device : entry.at("devices").as_map()) {
    device.allow_keys({"checksum", "singlethread", "skip", "replay_args"});
    PiglitExpectation& expectation = trace.expectations.emplace_back(for_all);
    expectation.device = device.key;
    expectation.node = &device;
    if (const Node* checksum = device.find("checksum")) expectation.checksum = checksum->as_text();
    if (is_set(device, "skip")) expectation.labels = {"skip"};
    expectation.runs_alone |= is_set(device, "singlethread");  // It is not eglretrace's option of that name.
    add_replay_arguments(device, expectation.replay_arguments);
  }
  return trace;
}

}  // namespace

// The keys are those of traces_config.rs in gpu-trace-perf 1.9.
void PiglitFile::read_toml() {
  const Node& root = document_.root;
  root.allow_keys({"traces_db", "devices", "traces"});
  if (const Node* store = root.find("traces_db")) {
    store->allow_keys({"download_url"});
    if (const Node* url = store->find("download_url")) download_url_ = url->as_text();
  }
  if (const Node* devices = root.find("devices")) {
    for (const Node& device : devices->as_map()) {
      device.allow_keys({"vram", "sysmem"});
      read_memory(device);
    }
  }
  for (const Node& entry : root.at("traces").as_list()) traces_.push_back(read_toml_trace(entry));
}

}  // namespace retrace
