#include "gl/progress_page.hpp"

#include <sys/mman.h>

#include <new>

namespace retrace {

ProgressPage& progress_page() {
  static ProgressPage* const page = [] {
    void* memory = ::mmap(nullptr, sizeof(ProgressPage), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) fail_with_errno({}, "make shared memory");
    return new (memory) ProgressPage;
  }();
  return *page;
}

}  // namespace retrace
