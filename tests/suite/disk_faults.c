// Preloaded to make the folder DISK_FAULT_FOLDER misbehave, also for root. DISK_FAULT says how:
//   read-only   no file can be opened for writing
//   full        every write stores half of its bytes and fails
//   kill        the process gets SIGKILL in the middle of its first write
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int suffers(const char* fault, const char* path) {
  const char* chosen = getenv("DISK_FAULT");
  const char* folder = getenv("DISK_FAULT_FOLDER");
  return chosen && folder && strcmp(chosen, fault) == 0 && strncmp(path, folder, strlen(folder)) == 0;
}

int open(const char* path, int flags, ...) {
  mode_t mode = 0;
  if ((flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE) {
    va_list arguments;
    va_start(arguments, flags);
    mode = va_arg(arguments, mode_t);
    va_end(arguments);
  }
  if (((flags & O_ACCMODE) != O_RDONLY || (flags & O_CREAT)) && suffers("read-only", path)) {
    errno = EROFS;
    return -1;
  }
  return openat(AT_FDCWD, path, flags, mode);
}

ssize_t write(int file, const void* bytes, size_t count) {
  char link[64];
  char path[PATH_MAX] = "";
  snprintf(link, sizeof link, "/proc/self/fd/%d", file);
  if (readlink(link, path, sizeof path - 1) < 0 || !(suffers("full", path) || suffers("kill", path))) {
    return syscall(SYS_write, file, bytes, count);
  }
  syscall(SYS_write, file, bytes, count / 2);
  if (suffers("kill", path)) raise(SIGKILL);
  errno = ENOSPC;
  return -1;
}
