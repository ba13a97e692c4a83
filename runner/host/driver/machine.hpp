#pragma once

#include <functional>
#include <map>
#include <string>

#include "driver/connection.hpp"

namespace retrace {

/// The machine that a driver runs on, this one or a remote, as its worker shows it. The paths that the methods give
/// are paths there: they go back to the worker or into messages. The methods throw WorkerLost.
class Machine {
 public:
  /// Waits until the worker has answered. See Connection.
  Machine(std::string remote, DriverLog& log);

  Connection& connection() { return connection_; }
  bool is_remote() const { return !connection_.remote().empty(); }
  /// The variables that a driver has there unless its backend says otherwise.
  const Environment& environment() const { return hello_.environment; }
  /// The device file of its GPU; empty if it has none.
  const std::string& gpu() const { return hello_.gpu; }

  /// The paths that match shell patterns; with `holding`, only of files with that text in them.
  Strings find(Strings patterns, std::string holding = {});
  /// Each path without links.
  Strings resolve(const Strings& paths);
  /// Makes a file that goes with the worker, or without a text, a folder.
  std::string make_temporary(std::string name, std::string text = {});

  /// Gives the task the paths that its files have there. A trace travels unless the machine has it.
  void deliver(ReplayTask& task);
  /// The same for a library. One that is no file here, or that starts with "remote:", must be there already.
  std::string deliver_library(const fs::path& library);
  /// Puts the paths of this machine in place of those of the delivered files.
  std::string with_own_paths(std::string text);

  /// Sends a request of protocol/machine.hpp. Throws an Error if the worker refuses it.
  Strings ask(Message request);

 private:
  struct Delivery {
    std::string stamp;
    std::string path;
    std::string plan_cache;
  };

  /// For a request that fails only if something is wrong with the machine.
  Strings ask_for(std::size_t count, const std::string& what, const std::function<Strings()>& request);
  Strings texts_of(std::optional<Message> reply);
  const Delivery& delivery_of(const fs::path& file, bool is_library);
  Strings transfer(const fs::path& file, const Descriptor& source);

  Connection connection_;
  machine::Hello hello_;
  std::map<fs::path, Delivery> deliveries_;  ///< Guarded by the connection's lock on sending.
};

/// A pattern for Machine::find() that matches just this path.
std::string literal_pattern(const std::string& path);

}  // namespace retrace
