#include <cstdio>
#include <memory>

#include "compat/commands.hpp"
#include "compat/mobilegl/case_listing.hpp"

namespace retrace {
namespace {

struct CasesArguments {
  fs::path manifest;
  ListingOptions listing;
  bool test_transports = false;
  bool test_split = false;
  bool test_shards = false;
};

void add_word_list(Command& command, std::string name, std::string value_name, Strings& target, std::string help) {
  command.options.push_back(
      {std::move(name), std::move(value_name), std::move(help), [&target](const std::string& text) {
         target = split(text, ',');
         std::erase(target, "");
       }});
}

/// A number below 1 is refused by the formats that use it, and with another status than a word.
void add_signed_number(Command& command, std::string name, std::int64_t& target, std::string help) {
  command.options.push_back({std::move(name), "N", std::move(help), [&target](const std::string& text) {
                               const auto number = parse_integer(trim(text));
                               if (!number) fail("'{}' is not a whole number", text);
                               target = *number;
                             }});
}

std::string cases_output(const Manifest& manifest, const CasesArguments& arguments) {
  std::string text;
  if (arguments.test_transports) text += self_test_transport_matrices(manifest);
  if (arguments.test_split) text += self_test_split_matrix(manifest);
  if (arguments.test_shards) text += self_test_shard_matrices(manifest, arguments.listing);
  return text.empty() ? case_listing(manifest, arguments.listing) : text;
}

/// The statuses are trace_cases.py's: 1 for what it refuses, 2 for arguments that it cannot use.
int run_cases(const CasesArguments& arguments) {
  const ListingOptions& listing = arguments.listing;
  int status_of_a_fault = kExitFailed;
  try {
    const Manifest manifest = Manifest::read(arguments.manifest);
    check_json_types(manifest);
    if (listing.format == "fixture-files" && manifest.find_case(listing.case_name) == nullptr) {
      status_of_a_fault = kExitUnusable;
    }
    const std::string text = cases_output(manifest, arguments);
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
      fail_with_errno("standard output", "write");
    }
    return kExitPassed;
  } catch (const Error& error) {
    fmt::print(stderr, "retrace: {}\n", error.what());
    return status_of_a_fault;
  }
}

}  // namespace

Command cases_command() {
  const auto arguments = std::make_shared<CasesArguments>();
  ListingOptions& listing = arguments->listing;
  Command command{.name = "cases",
                  .summary = "Print a manifest's cases, CI matrices and shards, as MobileGL's trace_cases.py does",
                  .examples = {"retrace cases cases.yaml",
                               "retrace cases trace_cases.json --ci --format github-test-shard-matrix --shards 8",
                               "retrace cases trace_cases.json --format fixture-files --case OpenRA"},
                  .run = [arguments] { return run_cases(*arguments); }};
  command.positional("MANIFEST", arguments->manifest, "The manifest; its fixtures need not be there").required();
  command.option("--format", "FORMAT", listing.format, "What to print; the default is names").one_of(listing_formats());
  command.flag("--ci", listing.ci_only, "Leave out the cases with `ci: false`");
  command.option("--case", "NAME", listing.case_name, "The case whose files fixture-files prints");
  command.option("--fixture-root", "DIR", listing.fixture_root, "What stands before each fixture's path");
  add_word_list(command, "--transports", "LIST", listing.transports,
                "The split formats' lanes (default: inproc,spawn)");
  add_word_list(command, "--keep-inproc", "LIST", listing.keep_inproc,
                "Cases whose inproc rows stay whatever --transports says");
  add_signed_number(command, "--shards", listing.shards,
                    "Linux formats: shards for each backend and lane (default: 4)");
  add_signed_number(command, "--shard-seconds", listing.shard_seconds,
                    "APK formats: seconds for each shard (default: 720)");
  command.option("--duration-hints", "FILE", listing.duration_hints,
                 "Durations for packing shards (default: trace_duration_hints.json beside the manifest)");
  command.flag("--self-test-transport-matrices", arguments->test_transports,
               "Check that each lane has every case once");
  command.flag("--self-test-split-matrix", arguments->test_split, "Check that narrowing the split matrix loses no row");
  command.flag("--self-test-shard-matrices", arguments->test_shards,
               "Check that the shards are exactly the unsharded rows");
  return command;
}

}  // namespace retrace
