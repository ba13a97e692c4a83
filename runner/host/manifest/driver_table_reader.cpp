#include <algorithm>

#include "manifest/driver_table.hpp"
#include "manifest/names.hpp"
#include "manifest/remote.hpp"

namespace retrace {
namespace {

std::string replaced(std::string text, std::string_view word, const std::string& by) {
  for (auto at = text.find(word); at != std::string::npos; at = text.find(word, at + by.size())) {
    text.replace(at, word.size(), by);
  }
  return text;
}

std::string with_manifest_folder(std::string text, const fs::path& folder) {
  return replaced(std::move(text), "{manifest}", folder);
}

/// A program or a library. A bare name that is not beside the manifest is left for the system to find.
std::string installed_or_local(const Node& node, const fs::path& folder) {
  const fs::path name = with_manifest_folder(node.as_path(), folder);
  if (name.native().starts_with(kRemoteMark)) return name;
  std::error_code ignored;
  return name.has_parent_path() || fs::is_regular_file(folder / name, ignored) ? folder / name : name;
}

Strings read_libraries(const Node& node, const fs::path& folder) {
  if (node.is_scalar()) return {installed_or_local(node, folder)};
  if (!node.is_list() || node.items.empty() || node.items.size() > 2) {
    node.fail_as_not("one file, or a list of an EGL and a GLES library");
  }
  Strings libraries;
  for (const Node& item : node.items) libraries.push_back(installed_or_local(item, folder));
  return libraries;
}

Strings read_remotes(const Node& node, const fs::path& folder) {
  Strings remotes = node.as_names();
  if (remotes.empty()) node.fail_as_not("a command, or a list of commands");
  for (std::string& remote : remotes) {
    if (!contains(remote, "{manifest}")) continue;
    // The folder goes in once the words are known, so that it stays text inside quotes and outside of them.
    const std::string stand_in = "RETRACE_MANIFEST_FOLDER";
    try {
      Strings words = words_of_remote(with_manifest_folder(remote, stand_in));
      for (std::string& word : words) word = replaced(word, stand_in, folder);
      remote = shell_line(words);
    } catch (const Error& error) {
      fail_at(node.place(), "{}", error.what());
    }
  }
  return remotes;
}

HelperProcess read_helper(const Node& node, const fs::path& folder) {
  node.allow_keys({"command", "env", "socket", "install_hint"});
  HelperProcess helper;
  const Node& command = node.at("command");
  if (!command.is_list() || command.items.empty()) command.fail_as_not("a list of a program and its arguments");
  for (const Node& word : command.items) {
    helper.command.push_back(helper.command.empty() ? installed_or_local(word, folder)
                                                    : with_manifest_folder(word.as_text(), folder));
  }
  if (const Node* env = node.find("env")) read_environment(*env, folder, helper.environment);
  if (const Node* socket = node.find("socket")) {
    const std::string path = with_manifest_folder(socket->as_path(), folder);
    helper.socket = path.starts_with("{logs}") ? fs::path(path) : folder / path;
  }
  if (const Node* hint = node.find("install_hint")) helper.install_hint = hint->as_name();
  return helper;
}

Proof read_proof(const Node& node) {
  node.allow_keys(
      {"renderer_has", "renderer_lacks", "log_has", "log_lacks", "log_files", "thread_suffixes", "vulkan_device"});
  const auto texts = [&](std::string_view key) { return node.find(key) ? node.at(key).as_names() : Strings(); };
  return {.renderer_has = texts("renderer_has"),
          .renderer_lacks = texts("renderer_lacks"),
          .log_has = texts("log_has"),
          .log_lacks = texts("log_lacks"),
          .log_files = texts("log_files"),
          .thread_suffixes = texts("thread_suffixes"),
          .vulkan_device = node.find("vulkan_device") != nullptr && node.at("vulkan_device").as_bool()};
}

DriverPart read_part(const Node& node, const fs::path& folder) {
  node.allow_keys({"extends", "library", "mesa", "env", "helper", "proof", "vulkan", "device", "verify",
                   "known_messages", "optional_thread", "install_hint", "remote"});
  DriverPart part;
  if (const Node* value = node.find("remote")) part.remotes = read_remotes(*value, folder);
  if (const Node* value = node.find("library")) part.libraries = read_libraries(*value, folder);
  if (const Node* value = node.find("mesa")) part.mesa = folder / with_manifest_folder(value->as_path(), folder);
  if (const Node* value = node.find("env")) read_environment(*value, folder, part.environment);
  if (const Node* value = node.find("helper")) part.helper = read_helper(*value, folder);
  if (const Node* value = node.find("proof")) part.proof = read_proof(*value);
  if (const Node* value = node.find("vulkan")) part.uses_vulkan = value->as_bool();
  if (const Node* value = node.find("device")) part.device = value->as_name();
  if (const Node* value = node.find("verify")) part.verify = value->as_bool();
  if (const Node* value = node.find("known_messages")) read_known_messages(*value, part.known_messages);
  if (const Node* value = node.find("optional_thread")) part.optional_thread = value->as_reason();
  if (const Node* value = node.find("install_hint")) part.install_hint = value->as_name();
  return part;
}

/// The name becomes a label, and a part of test names and folders in which "." is the separator.
void check_new_name(const Node& entry, const DriverTable& table) {
  const std::string& name = entry.key;
  if (name.empty() || name.size() > 64 || portable_name(name) != name || contains(name, ".")) {
    fail_at(entry.place(), "'{}' cannot be a name here: use up to 64 letters, digits, '_' and '-'", name);
  }
  if (const std::string_view built_in = built_in_label_in(name); !built_in.empty()) {
    fail_at(entry.place(), "'{}' holds the built-in label '{}', so `ctest -L` could not tell them apart", name,
            built_in);
  }
  if (std::ranges::count(table.backends, name, &Definition::name) > 0) {
    fail_at(entry.place(), "'{}' is already the name of a backend", name);
  }
}

void read_definitions(const Node& section, const fs::path& folder, DriverTable& table) {
  constexpr std::size_t kMost = 100;
  const bool lanes = section.key == "lanes";
  std::vector<Definition>& definitions = lanes ? table.lanes : table.backends;
  if (section.as_map().size() > kMost)
    fail_at(section.place(), "more than {} {}, which is the limit", kMost, section.key);
  for (const Node& entry : section.items) {
    const Node* base = entry.find("extends");
    auto definition = std::ranges::find(definitions, entry.key, &Definition::name);
    if (definition == definitions.end()) {
      check_new_name(entry, table);
      Definition added{.preset = lanes ? kMonolith : ""};
      if (base)
        added = lanes ? table.lane(base->as_name(), base->place()) : table.backend(base->as_name(), base->place());
      added.name = entry.key;
      definition = definitions.insert(definitions.end(), added);
    } else if (base != nullptr) {
      fail_at(base->place(), "{} is built in and cannot extend another; the other keys here add to it", entry.key);
    }
    definition->parts.push_back(std::make_shared<DriverPart>(read_part(entry, folder)));
  }
}

}  // namespace

DriverTable read_driver_table(const Node& manifest, const fs::path& folder) {
  DriverTable table;
  if (const Node* value = manifest.find("software_drivers")) table.software = value->as_bool();
  if (const Node* section = manifest.find("backends")) read_definitions(*section, folder, table);
  if (const Node* section = manifest.find("lanes")) read_definitions(*section, folder, table);
  return table;
}

void read_environment(const Node& node, const fs::path& folder, Environment& environment) {
  for (const Node& variable : node.as_map()) {
    if (variable.key.empty() || variable.key.find_first_of(std::string_view("=\0", 2)) != std::string::npos) {
      fail_at(variable.place(), "'{}' cannot be the name of an environment variable", variable.key.c_str());
    }
    if (variable.text.find('\0') != std::string::npos) variable.fail_as_not("free of zero bytes");
    environment[variable.key] =
        variable.is_null() ? std::nullopt : std::optional(with_manifest_folder(variable.as_text(), folder));
  }
}

void read_known_messages(const Node& node, std::vector<KnownMessage>& messages) {
  for (const Node& item : node.as_list()) {
    item.allow_keys({"match", "reason"});
    messages.push_back({.match = item.at("match").as_name(), .reason = item.at("reason").as_reason()});
  }
}

}  // namespace retrace
