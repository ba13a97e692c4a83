#pragma once

#include <sys/types.h>

#include <optional>

#include "base/files.hpp"

namespace retrace {

/// The sole right to serve on a socket path, among all runs of all users. Mesa knows one fixed path for virgl.
class SocketTurn {
 public:
  /// Waits for its turn, and clears away a socket on which no one listens. Throws if a server listens there, which
  /// is then left alone.
  explicit SocketTurn(const fs::path& socket);
  SocketTurn(const SocketTurn&) = delete;
  SocketTurn& operator=(const SocketTurn&) = delete;
  /// The socket is removed once its server has ended, also if this process is killed.
  ~SocketTurn();

  /// Connects for a moment to learn which process listens. Nothing if none does.
  std::optional<pid_t> listener() const;

 private:
  fs::path socket_;
  Descriptor lock_;
  Descriptor lifeline_;
  pid_t sweeper_ = -1;
};

}  // namespace retrace
