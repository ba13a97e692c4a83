#include "machine/socket_turn.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <tuple>

#include "base/process.hpp"

namespace retrace {
namespace {

// The functions up to start_sweeper() also run after a fork, so they allocate nothing.

sockaddr_un address_of(const fs::path& socket) {
  sockaddr_un address{.sun_family = AF_UNIX};
  socket.native().copy(address.sun_path, sizeof address.sun_path - 1);
  return address;
}

/// Returns an errno value, or 0.
int connect_to(const fs::path& socket, const Descriptor& client) {
  const sockaddr_un address = address_of(socket);
  return ::connect(client.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 ? 0 : errno;
}

Descriptor new_client(int type) { return Descriptor(::socket(AF_UNIX, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)); }

bool is_dead(const fs::path& socket) {
  // Linux turns a datagram client away from a live server with another error, so that server notices nothing.
  return connect_to(socket, new_client(SOCK_DGRAM)) == ECONNREFUSED &&
         connect_to(socket, new_client(SOCK_STREAM)) == ECONNREFUSED;
}

enum class Sweep { clear, served, no_socket, not_allowed };

/// Removes a dead socket. A server that is being killed gets two seconds to go.
Sweep sweep(const fs::path& socket) {
  for (int tries = 0; tries < 400; ++tries) {
    struct stat file {};
    if (::lstat(socket.c_str(), &file) != 0) return Sweep::clear;
    if (!S_ISSOCK(file.st_mode)) return Sweep::no_socket;
    if (is_dead(socket)) return ::unlink(socket.c_str()) == 0 ? Sweep::clear : Sweep::not_allowed;
    ::poll(nullptr, 0, 5);
  }
  return Sweep::served;
}

/// Sweeps when the other end of `lifeline` closes, and holds the lock until then. Servers leave their socket
/// behind, and in /tmp the next user would not be allowed to remove it.
pid_t start_sweeper(const fs::path& socket, int lifeline, int lock) {
  const pid_t id = ::fork();
  if (id < 0) fail_with_errno(socket, "start a process");
  if (id > 0) return id;
  sigset_t all;
  ::sigfillset(&all);
  ::sigprocmask(SIG_BLOCK, &all, nullptr);
  ::setpgid(0, 0);
  ::dup2(lifeline, STDIN_FILENO);
  ::dup2(lock, STDOUT_FILENO);
  close_descriptors_from(STDERR_FILENO);
  char byte = 0;
  while (::read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR) {
  }
  sweep(socket);
  ::_exit(0);
}

/// Any user can lock the socket's folder, whereas a lock file would belong to the first.
Descriptor lock_folder_of(const fs::path& socket) {
  make_folder(socket.parent_path());
  Descriptor folder(::open(socket.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  while (!folder || ::flock(folder.get(), LOCK_EX) != 0) {
    if (errno != EINTR) fail_with_errno(socket.parent_path(), "lock it");
  }
  return folder;
}

}  // namespace

SocketTurn::SocketTurn(const fs::path& socket) : socket_(fs::absolute(socket)) {
  if (constexpr std::size_t kRoom = sizeof(sockaddr_un::sun_path); socket_.native().size() >= kRoom) {
    fail_at({socket_}, "the path of a socket must be shorter than {} bytes", kRoom);
  }
  lock_ = lock_folder_of(socket_);
  const Place place{socket_};  // At -O0, Clang 14 destroys a temporary of another case when one of these throws.
  switch (sweep(socket_)) {
    case Sweep::clear:
      break;
    case Sweep::served:
      fail_at(place, "a server that retrace did not start holds this socket, and is left alone; stop it first");
    case Sweep::no_socket:
      fail_at(place, "this is where the lane's server listens, but it is no socket; move it away");
    case Sweep::not_allowed:
      fail_at(place, "no server listens here, but the socket is another user's, who must remove it");
  }
  Descriptor watched;
  std::tie(watched, lifeline_) = make_pipe();
  sweeper_ = start_sweeper(socket_, watched.get(), lock_.get());
}

SocketTurn::~SocketTurn() {
  lifeline_ = {};
  reap(sweeper_);
}

std::optional<pid_t> SocketTurn::listener() const {
  const Descriptor client = new_client(SOCK_STREAM);
  ucred peer{};
  socklen_t size = sizeof peer;
  if (connect_to(socket_, client) != 0 || ::getsockopt(client.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) {
    return std::nullopt;
  }
  return peer.pid;
}

}  // namespace retrace
