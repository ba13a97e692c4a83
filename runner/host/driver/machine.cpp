#include "driver/machine.hpp"

#include "base/elf.hpp"
#include "base/file_stamp.hpp"
#include "cache/notes.hpp"
#include "manifest/remote.hpp"

namespace retrace {
namespace {

/// A worker may wait for its turn on a socket, or for another that receives the same file. It says Alive meanwhile.
constexpr Seconds kReplyLimit = std::chrono::hours(12);
constexpr Seconds kHelloLimit{120};
constexpr std::size_t kChunkSize = std::size_t{256} << 10;

/// A command such as chroot hands its environment on. The driver keeps only what any program needs of it, and what the
/// command sets itself.
void drop_callers_variables(Environment& environment, const std::string& remote) {
  const Strings needed = {"PATH", "HOME", "TMPDIR"};
  for (auto& [name, value] : environment) {
    const bool is_ours = value == environment_variable(name) && !contains(remote, name + "=");
    if (name == kCallerVariable || (is_ours && !contains(needed, name))) value.reset();
  }
}

}  // namespace

Machine::Machine(std::string remote, DriverLog& log) : connection_(std::move(remote), log) {
  std::optional<Message> first =
      connection_.receive(kMachineStream, Deadline(kHelloLimit + connection_.silence_limit()));
  if (!first || !std::holds_alternative<machine::Hello>(*first)) connection_.lose("no retrace-worker answered");
  hello_ = std::get<machine::Hello>(std::move(*first));
  std::erase_if(hello_.environment, [](const auto& variable) { return variable.second == ""; });
  if (is_remote() && hello_.environment.contains(kCallerVariable)) {
    drop_callers_variables(hello_.environment, connection_.remote());
  }
}

Strings Machine::find(Strings patterns, std::string holding) {
  return ask(machine::FindFiles{std::move(patterns), std::move(holding)});
}

Strings Machine::resolve(const Strings& paths) {
  return ask_for(paths.size(), "follow links", [&] { return ask(machine::ResolvePaths{paths}); });
}

std::string Machine::make_temporary(std::string name, std::string text) {
  return ask_for(1, "make a temporary file", [&] { return ask(machine::MakeTemporary{name, text}); })[0];
}

void Machine::deliver(ReplayTask& task) {
  if (!is_remote() || task.trace.empty()) return;
  const auto lock = connection_.lock_sending();
  const Delivery& delivery = delivery_of(task.trace, false);
  task.trace = delivery.path;
  if (!task.plan_cache.empty()) task.plan_cache = delivery.plan_cache;
}

std::string Machine::deliver_library(const fs::path& library) {
  const fs::path there = without_remote_mark(library);
  if (!there.has_parent_path()) return there;  // The dynamic loader looks for it.
  if (!is_remote()) {
    open_for_reading(there);
    return there;
  }
  if (std::error_code ignored; there != library || !fs::exists(library, ignored)) {
    if (!find({literal_pattern(there)}).empty()) return there;
    fail_at({there}, "there is no such file {}on the remote `{}`", there == library ? "here, nor " : "",
            connection_.remote());
  }
  if (const int built_for = elf_architecture(library);
      built_for != 0 && hello_.architecture != 0 && built_for != hello_.architecture) {
    fail_at({library},
            "is built for another processor than that of the remote `{}`; for a file that is there, write {}{}",
            connection_.remote(), kRemoteMark, library);
  }
  const auto lock = connection_.lock_sending();
  return delivery_of(library, true).path;
}

std::string Machine::with_own_paths(std::string text) {
  const auto lock = connection_.lock_sending();
  for (const auto& [file, delivery] : deliveries_) {
    const std::size_t at = text.find(delivery.path);
    if (at != std::string::npos) text.replace(at, delivery.path.size(), file.native());
  }
  return text;
}

Strings Machine::ask(Message request) {
  const auto lock = connection_.lock_sending();
  connection_.send(kMachineStream, std::move(request));
  return texts_of(connection_.receive(kMachineStream, Deadline(kReplyLimit)));
}

Strings Machine::ask_for(std::size_t count, const std::string& what, const std::function<Strings()>& request) {
  Strings texts;
  try {
    texts = request();
  } catch (const WorkerLost&) {
    throw;
  } catch (const Error& error) {
    connection_.lose(fmt::format("retrace-worker cannot {}: {}", what, error.what()));
  }
  if (texts.size() != count) connection_.lose("retrace-worker sent a reply that does not fit");
  return texts;
}

Strings Machine::texts_of(std::optional<Message> reply) {
  if (!reply) connection_.lose("retrace-worker does not answer");
  if (const auto* failed = std::get_if<Failed>(&*reply)) fail("{}", failed->message);
  if (!std::holds_alternative<machine::Reply>(*reply)) connection_.lose("retrace-worker sent a message out of turn");
  return std::get<machine::Reply>(std::move(*reply)).texts;
}

const Machine::Delivery& Machine::delivery_of(const fs::path& file, bool is_library) {
  const std::string stamp = file_stamp(file);
  if (const auto known = deliveries_.find(file); known != deliveries_.end() && known->second.stamp == stamp) {
    return known->second;
  }
  const Descriptor source = open_for_reading(file);
  const machine::OfferFile offer{file.filename(), content_hash(file, Hasher::Kind::xxh3), fs::file_size(file),
                                 is_library};
  const Strings paths = ask_for(2, "keep " + offer.name, [&] {
    const Strings kept = ask(offer);
    return kept.empty() ? transfer(file, source) : kept;
  });
  return deliveries_[file] = {stamp, paths[0], paths[1]};
}

Strings Machine::transfer(const fs::path& file, const Descriptor& source) {
  for (std::size_t size = kChunkSize; size > 0;) {
    // A worker that cannot go on says so at once.
    if (auto early = connection_.receive(kMachineStream, Deadline(Seconds::zero()))) return texts_of(std::move(early));
    machine::FileBytes chunk{std::vector<std::uint8_t>(kChunkSize)};
    size = read_some(source, reinterpret_cast<char*>(chunk.bytes.data()), kChunkSize, file);
    chunk.bytes.resize(size);
    connection_.send(kMachineStream, std::move(chunk));
  }
  return texts_of(connection_.receive(kMachineStream, Deadline(kReplyLimit)));
}

std::string literal_pattern(const std::string& path) { return backslashed(path, "*?[]\\"); }

}  // namespace retrace
