#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "machine/host_line.hpp"
#include "machine/socket_turn.hpp"

namespace retrace {

/// A lane's helper process, from when it is ready. It ends with this object, or with this process however that ends.
class RunningHelper {
 public:
  /// Waits for its turn on the socket, starts the helper, and waits until it listens.
  RunningHelper(const HelperProcess& helper, OutputPipe& output);

  /// Such as "virgl_test_server runs in pid 7".
  std::string describe() const;
  /// Throws unless the helper still runs, and is still the one that listens.
  void prove();
  /// Such as "virgl_test_server was ended by SIGSEGV". Nothing if it still runs after `patience`.
  std::optional<std::string> ending(Seconds patience);

 private:
  /// False while no one listens. Throws if another process does.
  bool listens();

  std::string name_;
  fs::path socket_;
  std::optional<SocketTurn> turn_;
  std::optional<Process> process_;
};

}  // namespace retrace
