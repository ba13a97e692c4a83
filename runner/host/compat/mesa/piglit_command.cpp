#include <memory>

#include "compat/commands.hpp"
#include "compat/mesa/commands.hpp"
#include "manifest/driver_choice.hpp"

namespace retrace {
namespace {

struct PiglitArguments {
  PiglitOptions options;
  fs::path yaml;
  std::string path;
  std::string checksum;
  std::string calls;
  std::optional<std::string> extensions;
  bool with_checksums = false;
  std::string unused;

  fs::path yaml_file() const {
    if (yaml.empty()) fail("--yaml-file is required");
    return yaml == "-" ? "/dev/stdin" : yaml;
  }
};
using SharedPiglitArguments = std::shared_ptr<PiglitArguments>;

int piglit_status(PiglitResult result) {
  return result == PiglitResult::pass ? 0 : result == PiglitResult::crash ? 1 : 2;
}

int print_answer(const std::string& answer) {
  fmt::print("{}\n", answer);
  return kExitPassed;
}

void add_config_option(Command& command, PiglitArguments& arguments) {
  command.option("-f,--config", "FILE", arguments.options.config, "The piglit.conf to read");
}

void add_device_name_option(Command& command, PiglitArguments& arguments) {
  command.option("-d,--device,--device-name", "NAME", arguments.options.device_name,
                 "The device, as traces.yml names it");
}

void add_yaml_option(Command& command, PiglitArguments& arguments) {
  command.option("-y,--yaml-file", "FILE", arguments.yaml, "The traces.yml; - is standard input");
}

void add_piglit_replay_options(Command& command, PiglitArguments& arguments) {
  PiglitOptions& options = arguments.options;
  add_config_option(command, arguments);
  add_device_name_option(command, arguments);
  command.option("-o,--output", "DIR", options.output, "Where pictures go (default: ./results/)");
  command.option("--replayer", "NAME", options.replayer, "What replays .trace files").one_of({"retrace", "apitrace"});
  add_library_options(command, options.driver);
  command.option("--timeout", "SECONDS", options.timeout_seconds, "The time limit of one replay (default: 900)");
}

void add_db_options(Command& command, PiglitArguments& arguments) {
  PiglitOptions& options = arguments.options;
  command.option("-p,--db-path", "DIR", options.db_path, "Where traces are kept (default: ./replayer-db/)");
  command.option("-c,--download-caching-proxy-url", "URL", options.caching_proxy_url, "Goes before the download URL");
  command.flag("-w,--force-download", options.force_download, "Download a trace that is there already");
  command.option("-j,--jwt", "TOKEN", options.jwt, "A bearer token for downloads");
  command.option("--jwt-file", "FILE", options.jwt, "A file that holds that token").take =
      [&options](const std::string& file) { options.jwt = trim(read_file(file)); };
  command.option("-m,--minio_host", "HOST", options.minio_host, "Show the token to this host only");
  command.option("-b,--minio_bucket", "NAME", arguments.unused, "Accepted, and not needed");
  command.option("-r,--role-session-name", "NAME", arguments.unused, "Accepted, and not needed");
}

void add_db_trace_arguments(Command& command, PiglitArguments& arguments) {
  command.option("-u,--download-url", "URL", arguments.options.download_url, "Goes before the trace's path");
  command.positional("FILE_PATH", arguments.path, "The trace, below the db path and the download URL").required();
}

/// `compare` and `profile` each take one trace or a traces.yml.
Command trace_or_yaml(Command parent, Command trace, Command yaml, PiglitArguments& arguments) {
  add_config_option(parent, arguments);
  add_db_trace_arguments(trace, arguments);
  add_yaml_option(yaml, arguments);
  parent.subcommands = {std::move(trace), std::move(yaml)};
  for (Command& command : parent.subcommands) {
    add_piglit_replay_options(command, arguments);
    add_db_options(command, arguments);
  }
  return parent;
}

Command piglit_compare_command(const SharedPiglitArguments& given) {
  Command compare = trace_or_yaml(
      {"compare", "Hold last frames against checksums; exits with 0, with 2 on a mismatch, or with 1 on a crash"},
      {"trace",
       "Compare one trace",
       {"retrace piglit compare trace -d gl-vmware-llvmpipe demos/gears.trace CHECKSUM"},
       [given] { return piglit_status(piglit_compare_trace(given->options, given->path, given->checksum)); }},
      {"yaml",
       "Compare a device's traces",
       {"retrace piglit compare yaml -d gl-vmware-llvmpipe -y traces.yml"},
       [given] { return piglit_status(piglit_compare_yaml(given->options, given->yaml_file())); }},
      *given);
  compare.subcommands.front().positional("EXPECTED_CHECKSUM", given->checksum, "The MD5 of the pixels").required();
  for (Command& command : compare.subcommands) {
    command.flag("-k,--keep-image", given->options.keep_image, "Keep the picture even if it matches");
  }
  return compare;
}

Command piglit_profile_command(const SharedPiglitArguments& given) {
  return trace_or_yaml({"profile", "Measure frame times"},
                       {"trace",
                        "Profile one trace",
                        {"retrace piglit profile trace demos/gears.trace"},
                        [given] { return piglit_status(piglit_profile_trace(given->options, given->path)); }},
                       {"yaml",
                        "Profile a device's .trace files",
                        {"retrace piglit profile yaml -d gl-vmware-llvmpipe -y traces.yml"},
                        [given] { return piglit_status(piglit_profile_yaml(given->options, given->yaml_file())); }},
                       *given);
}

Command piglit_dump_command(const SharedPiglitArguments& given) {
  Command dump{
      "dump", "Write pictures of a trace", {"retrace piglit dump -c 100,200 -o pictures gears.trace"}, [given] {
        return piglit_status(piglit_dump(given->options, given->path, given->calls));
      }};
  add_piglit_replay_options(dump, *given);
  dump.option("-c,--calls", "LIST", given->calls, "Calls and ranges, such as 7,20-22 (default: the last frame)");
  dump.positional("FILE_PATH", given->path, "The trace").required();
  return dump;
}

Command piglit_checksum_command(const SharedPiglitArguments& given) {
  Command checksum{"checksum", "Print the checksum of a picture", {"retrace piglit checksum frame.png"}, [given] {
                     return print_answer(piglit_checksum_of_file(given->path));
                   }};
  checksum.positional("FILE_PATH", given->path, "A PNG or BMP file").required();
  return checksum;
}

Command piglit_download_command(const SharedPiglitArguments& given) {
  Command download{"download",
                   "Fetch a trace into the db path",
                   {"retrace piglit download -u https://example.org/traces/ demos/gears.trace"},
                   [given] { return piglit_status(piglit_download(given->options, given->path)); }};
  add_db_trace_arguments(download, *given);
  add_db_options(download, *given);
  return download;
}

Command piglit_query_command(const SharedPiglitArguments& given) {
  Command traces{
      "traces", "List the traces", {"retrace piglit query -y traces.yml traces -d gl-vmware-llvmpipe -c"}, [given] {
        return print_answer(piglit_query_traces(given->yaml_file(), given->options.device_name, given->extensions,
                                                given->with_checksums));
      }};
  add_device_name_option(traces, *given);
  traces.option("-t,--trace-extensions", "LIST", given->extensions, "Only these, such as .trace,.rdc");
  traces.flag("-c,--checksum", given->with_checksums, "Print its checksum below each trace");

  Command checksum{
      "checksum",
      "Print a trace's checksum",
      {"retrace piglit query -y traces.yml checksum -d gl-vmware-llvmpipe demos/gears.trace"},
      [given] {
        return print_answer(piglit_query_checksum(given->yaml_file(), given->options.device_name, given->path));
      }};
  add_device_name_option(checksum, *given);
  checksum.positional("FILE_PATH", given->path, "The trace's path in the file").required();

  Command url{"traces_db_download_url",
              "Print the download URL",
              {"retrace piglit query -y traces.yml traces_db_download_url"},
              [given] { return print_answer(piglit_query_download_url(given->yaml_file())); }};

  Command query{.name = "query", .summary = "Ask a traces.yml", .subcommands = {traces, checksum, url}};
  add_yaml_option(query, *given);
  for (Command& command : query.subcommands) add_yaml_option(command, *given);
  return query;
}

}  // namespace

Command piglit_command() {
  const auto given = std::make_shared<PiglitArguments>();
  Command piglit{
      .name = "piglit",
      .summary = "Stand in for piglit's replayer.py",
      .subcommands = {piglit_compare_command(given), piglit_profile_command(given), piglit_dump_command(given),
                      piglit_checksum_command(given), piglit_download_command(given), piglit_query_command(given)}};
  for (Command& command : piglit.subcommands) {
    if (command.examples.empty()) command.examples = command.subcommands.front().examples;
    piglit.examples.push_back(command.examples.front());
  }
  return piglit;
}

}  // namespace retrace
