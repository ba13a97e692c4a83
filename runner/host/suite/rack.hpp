#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "manifest/row.hpp"

namespace retrace {

// The remotes of a run each take one row at a time. Under CTest each row has a process of its own, so what is known of
// the devices is kept in files of the cache folder: which is busy, which has dropped out, and which has had a trace.

/// A device, and the row that it is to run. No one else gets the device while the object lives.
struct DeviceTurn {
  std::size_t row = 0;  ///< Among those that were offered.
  std::string remote;
  Descriptor lock;
};

/// Waits until a device is free for one of the rows, each of which must have a remote that is not among `tried`.
/// A device gets the first row whose trace it has had, or else one whose trace no other has had, or else any.
DeviceTurn take_device(const std::vector<const Row*>& rows, const Strings& tried = {});

/// Calls `run` for each row with a device of its own, on as many threads as there are devices.
void share_out(std::vector<const Row*> rows, const std::function<void(const Row&, DeviceTurn)>& run);

/// For a minute, the device then gets only rows that have no other.
void note_lost_device(const std::string& remote, const Row& row);

/// At the start of a run, which gives each device a new chance.
void forget_lost_devices(const std::vector<Row>& rows);

/// Each remote of the rows, once.
Strings remotes_of(const std::vector<const Row*>& rows);

/// The type of CTest resource whose items are the row's remotes, by their index.
std::string resource_type_of(const Row& row);

}  // namespace retrace
