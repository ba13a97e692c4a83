#include "gl/progress_page.hpp"

#include <sys/mman.h>

namespace retrace {

ProgressPage* map_progress_page(int descriptor) {
  void* memory = ::mmap(nullptr, sizeof(ProgressPage), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (memory == MAP_FAILED) fail_with_errno({}, "make shared memory");
  return static_cast<ProgressPage*>(memory);
}

ProgressPage& progress_page() {
  static ProgressPage* const page = map_progress_page(kProgressPageDescriptor);
  return *page;
}

}  // namespace retrace
