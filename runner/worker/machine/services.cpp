#include "machine/services.hpp"

#include <glob.h>

#include <algorithm>

#include "base/elf.hpp"
#include "base/hash.hpp"

namespace retrace {
namespace {

constexpr std::size_t kLargestSearchedFile = 1 << 20;

std::string find_gpu() {
  std::error_code ignored;
  // A card without a render node is only a screen, as in most virtual machines.
  for (const fs::directory_entry& node : fs::directory_iterator("/dev/dri", ignored)) {
    if (node.path().filename().native().starts_with("renderD")) return node.path();
  }
  for (const char* node : {"/dev/nvidiactl", "/dev/dxg", "/dev/kgsl-3d0", "/dev/mali0"}) {
    if (fs::exists(node, ignored)) return node;
  }
  return {};
}

Strings find_files(const machine::FindFiles& request) {
  Strings paths;
  for (const std::string& pattern : request.patterns) {
    glob_t found{};
    ::glob(pattern.c_str(), 0, nullptr, &found);
    paths.insert(paths.end(), found.gl_pathv, found.gl_pathv + found.gl_pathc);
    ::globfree(&found);
  }
  if (request.holding.empty()) return paths;
  std::erase_if(paths, [&](const std::string& path) {
    std::error_code ignored;
    return !fs::is_regular_file(path, ignored) || !contains(read_file(path, kLargestSearchedFile), request.holding);
  });
  return paths;
}

Strings without_links(Strings paths) {
  std::error_code ignored;
  for (std::string& path : paths) path = fs::weakly_canonical(path, ignored);
  return paths;
}

const std::string& plain_file_name(const std::string& name) {
  if (name.empty() || name == "." || name == ".." || contains(name, "/")) fail("'{}' is no name of a file", name);
  return name;
}

}  // namespace

MachineServices::MachineServices(HostLine& host) : host_(host), helper_output_(host, kMachineStream) {
  host_.send(kMachineStream, machine::Hello{own_environment(), find_gpu(), elf_architecture(own_file())});
}

MachineServices::~MachineServices() {
  files_.clear();
  if (has_received_) trim_cache();  // What was in use may lie above the limit.
}

void MachineServices::answer(Packet request) {
  if (request.is<machine::FileBytes>()) return;  // Of a transfer that has failed.
  Message reply;
  try {
    reply = machine::Reply{texts_for(decode(std::move(request)))};
  } catch (const std::exception& error) {
    reply = Failed{error.what()};
  }
  helper_output_.pass_on();
  host_.send(kMachineStream, std::move(reply));
}

Strings MachineServices::texts_for(const Message& request) {
  // The driver may notice the helper's end a moment before this process can.
  constexpr Seconds kHelperPatience{0.2};
  if (const auto* search = std::get_if<machine::FindFiles>(&request)) return find_files(*search);
  if (const auto* links = std::get_if<machine::ResolvePaths>(&request)) return without_links(links->paths);
  if (const auto* offer = std::get_if<machine::OfferFile>(&request)) return keep_file(*offer);
  if (const auto* wanted = std::get_if<machine::MakeTemporary>(&request)) {
    const fs::path path = temporary(wanted->name);
    wanted->text.empty() ? make_folder(path) : write_file(path, wanted->text);
    return {path};
  }
  if (const auto* start = std::get_if<machine::StartHelper>(&request)) {
    return {helper_.emplace(start->helper, helper_output_).describe()};
  }
  if (std::holds_alternative<machine::ProveHelper>(request)) {
    helper_.value().prove();
  } else if (!std::holds_alternative<machine::AskHelperEnding>(request)) {
    fail("the host sent a message out of turn");
  } else if (const auto ending = helper_.value().ending(kHelperPatience)) {
    return {*ending};
  }
  return {};
}

fs::path MachineServices::temporary(const std::string& name) {
  return (folder_ ? *folder_ : folder_.emplace()) / plain_file_name(name);
}

Strings MachineServices::keep_file(const machine::OfferFile& offer) {
  const auto receive = [&](const fs::path& path) { receive_file(offer, path); };
  fs::path path = files_.emplace_back(received_file(offer.hash, plain_file_name(offer.name), offer.size, receive)).path;
  if (offer.is_library) {
    const fs::path link = temporary("libraries") / offer.name;
    make_folder(link.parent_path());
    fs::create_symlink(path, link);
    path = link;
  }
  // A plan's name holds a hash of this program, which a root without /proc does not give.
  return {path, fs::exists("/proc/self/exe") ? plan_folder() : ""};
}

void MachineServices::receive_file(const machine::OfferFile& offer, const fs::path& path) {
  has_received_ = true;
  AtomicFile file(path);
  Hasher hasher(Hasher::Kind::xxh3);
  host_.send(kMachineStream, machine::Reply());
  while (true) {
    const std::optional<Packet> packet = host_.receive(Seconds(3600));
    if (!packet && !host_.is_closed()) continue;
    if (!packet || !packet->is<machine::FileBytes>()) fail("the transfer of {} broke off", offer.name);
    if (packet->payload.empty()) break;
    const std::string_view bytes(reinterpret_cast<const char*>(packet->payload.data()), packet->payload.size());
    hasher.add(bytes);
    file.write(bytes);
  }
  if (to_hex(hasher.finish()) != offer.hash) fail("{} was changed or damaged on its way", offer.name);
  file.commit();
  fs::permissions(path, fs::perms::owner_exec, fs::perm_options::add);  // A library may have a server program.
}

}  // namespace retrace
