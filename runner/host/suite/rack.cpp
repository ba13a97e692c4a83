#include "suite/rack.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "cache/cache.hpp"

namespace retrace {
namespace {

constexpr std::chrono::minutes kLossLasts{1};
constexpr std::chrono::milliseconds kPause{10};

fs::path rack_folder() { return cache_folder() / "devices"; }
fs::path folder_of(const std::string& remote) { return rack_folder() / md5(remote); }
fs::path loss_note(const std::string& remote) { return folder_of(remote) / "lost"; }
std::string trace_key(const Row& row) { return md5(row.trace.file.native() + '\n' + row.trace.member); }
fs::path trace_note(const std::string& remote, const Row& row) { return folder_of(remote) / "traces" / trace_key(row); }

/// Stands for the row's list of remotes. It has no letters, which CTest would spell in two ways.
std::string rack_number(const Row& row) {
  return std::to_string(std::stoul(md5(join(row.driver.remotes, "\n")).substr(0, 7), nullptr, 16));
}

struct Device {
  Descriptor lock;  ///< None if it is busy.
  bool is_lost = false;
  std::set<std::string> traces;
};

using Devices = std::map<std::string, Device>;

Descriptor lock_if_free(const fs::path& folder) {
  make_folder(folder);
  Descriptor lock(::open(folder.c_str(), O_RDONLY | O_CLOEXEC));
  if (lock && ::flock(lock.get(), LOCK_EX | LOCK_NB) == 0) return lock;
  if (errno != EWOULDBLOCK) fail_with_errno(folder, "lock it");
  return {};
}

Devices look_at_devices(const Strings& remotes) {
  Devices devices;
  for (const std::string& remote : remotes) {
    Device& device = devices[remote];
    device.lock = lock_if_free(folder_of(remote));
    std::error_code absent;
    const auto lost_at = fs::last_write_time(loss_note(remote), absent);
    device.is_lost = !absent && fs::file_time_type::clock::now() - lost_at < kLossLasts;
  }
  return devices;
}

void read_trace_notes(Devices& devices) {
  std::error_code absent;
  for (auto& [remote, device] : devices) {
    for (const auto& note : fs::directory_iterator(folder_of(remote) / "traces", absent))
      device.traces.insert(note.path().filename());
  }
}

/// The remotes that the row may go to. The one that CTest has given this process comes first.
Strings candidates_for(const Row& row, const Devices& devices) {
  Strings remotes = row.driver.remotes;
  const std::string given = environment_variable("CTEST_RESOURCE_GROUP_0_RETRACE_" + rack_number(row)).value_or("");
  for (std::size_t i = 0; i < remotes.size(); ++i) {
    if (given.starts_with(fmt::format("id:{},", i))) std::swap(remotes[0], remotes[i]);
  }
  std::erase_if(remotes, [&](const std::string& remote) { return !devices.contains(remote); });
  const auto is_lost = [&](const std::string& remote) { return devices.at(remote).is_lost; };
  if (!std::ranges::all_of(remotes, is_lost)) std::erase_if(remotes, is_lost);
  return remotes;
}

enum class Fit { none, another_has_trace, none_has_trace, has_trace };

std::optional<DeviceTurn> best_turn(const std::vector<const Row*>& rows, Devices devices) {
  if (std::ranges::none_of(devices, [](const auto& device) { return static_cast<bool>(device.second.lock); }))
    return std::nullopt;
  read_trace_notes(devices);
  Fit best = Fit::none;
  std::pair<std::size_t, std::string> choice;
  for (std::size_t i = 0; i < rows.size() && best != Fit::has_trace; ++i) {
    const Strings remotes = candidates_for(*rows[i], devices);
    const auto has_trace = [&, key = trace_key(*rows[i])](const std::string& remote) {
      return devices.at(remote).traces.contains(key);
    };
    const Fit otherwise = std::ranges::any_of(remotes, has_trace) ? Fit::another_has_trace : Fit::none_has_trace;
    for (const std::string& remote : remotes) {
      const Fit fit = has_trace(remote) ? Fit::has_trace : otherwise;
      if (!devices.at(remote).lock || fit <= best) continue;
      best = fit;
      choice = {i, remote};
    }
  }
  if (best == Fit::none) return std::nullopt;
  const auto& [row, remote] = choice;
  write_file(trace_note(remote, *rows[row]), "");
  return DeviceTurn{row, remote, std::move(devices.at(remote).lock)};
}

}  // namespace

DeviceTurn take_device(const std::vector<const Row*>& rows, const Strings& tried) {
  Strings remotes = remotes_of(rows);
  std::erase_if(remotes, [&](const std::string& remote) { return contains(tried, remote); });
  make_folder(rack_folder());
  for (;; std::this_thread::sleep_for(kPause)) {
    const FileLock looking(rack_folder());  // To look at a device is to hold it for a moment.
    if (std::optional<DeviceTurn> turn = best_turn(rows, look_at_devices(remotes))) return std::move(*turn);
  }
}

void share_out(std::vector<const Row*> rows, const std::function<void(const Row&, DeviceTurn)>& run) {
  std::mutex choosing;
  parallel_for(rows.size(), static_cast<int>(remotes_of(rows).size()), [&](std::size_t) {
    std::unique_lock lock(choosing);
    DeviceTurn turn = take_device(rows);
    const Row& row = *rows[turn.row];
    std::erase(rows, &row);
    lock.unlock();
    run(row, std::move(turn));
  });
}

void note_lost_device(const std::string& remote, const Row& row) {
  write_file(loss_note(remote), "");
  fs::remove(trace_note(remote, row));
}

void forget_lost_devices(const std::vector<Row>& rows) {
  std::set<std::string> remotes;
  for (const Row& row : rows) remotes.insert(row.driver.remotes.begin(), row.driver.remotes.end());
  std::error_code ignored;
  for (const std::string& remote : remotes) fs::remove(loss_note(remote), ignored);
}

Strings remotes_of(const std::vector<const Row*>& rows) {
  std::set<std::string> remotes;
  for (const Row* row : rows) remotes.insert(row->driver.remotes.begin(), row->driver.remotes.end());
  return {remotes.begin(), remotes.end()};
}

std::string resource_type_of(const Row& row) { return "retrace_" + rack_number(row); }

}  // namespace retrace
