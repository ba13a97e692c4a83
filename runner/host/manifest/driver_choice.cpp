#include "manifest/driver_choice.hpp"

#include <utility>

#include "manifest/remote.hpp"

namespace retrace {

void add_driver_option(Command& command, std::string name, std::string value_name, std::string help,
                       std::function<void(const std::string&)> take) {
  command.options.push_back(
      {std::move(name), std::move(value_name), std::move(help), [take = std::move(take)](const std::string& text) {
         if (trim(text).empty()) fail("the value is empty; is a variable not set?");
         take(text);
       }});
}

void add_remote_option(Command& command, std::string name, std::string help, Strings& remotes) {
  add_driver_option(command, std::move(name), "COMMAND", std::move(help), [&remotes](const std::string& text) {
    words_of_remote(text);
    remotes.push_back(text);
  });
  command.options.back().repeats = true;
}

void add_library_options(Command& command, DriverChoice& choice) {
  add_driver_option(command, "--library", "FILE",
                    "The GL implementation to test: one file that exports EGL and GL, or given twice, EGL then GLES",
                    [&choice](const std::string& text) { choice.libraries.push_back(text); });
  command.options.back().repeats = true;
  add_driver_option(command, "--mesa", "DIR", "Test the Mesa of this build or install tree",
                    [&choice](const std::string& text) { choice.mesa = fs::absolute(text).lexically_normal(); });
  add_driver_option(command, "--expect-renderer", "TEXT", "Fail unless the renderer or version string holds this",
                    [&choice](const std::string& text) { choice.expected_renderer = text; });
  add_remote_option(
      command, "--remote",
      "Start the worker with this command, such as 'ssh board retrace-worker'; a run shares its rows out among several",
      choice.remotes);
}

Strings driver_arguments(const DriverChoice& choice) {
  Strings words = choice.presets ? choice.presets->arguments : Strings();
  const auto add = [&](const char* option, const std::string& value) {
    if (!value.empty()) words.insert(words.end(), {option, value});
  };
  for (const std::string& library : choice.libraries) add("--library", library_path(library));
  add("--mesa", choice.mesa);
  add("--device", choice.device);
  add("--expect-renderer", choice.expected_renderer);
  for (const std::string& remote : choice.remotes) add("--remote", remote);
  return words;
}

std::string library_path(const fs::path& library) {
  if (library.native().starts_with(kRemoteMark)) return library;
  std::error_code ignored;
  return library.has_parent_path() || fs::exists(library, ignored) ? fs::absolute(library).lexically_normal() : library;
}

}  // namespace retrace
