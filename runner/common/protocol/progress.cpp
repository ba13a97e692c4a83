#include "protocol/progress.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

namespace retrace {
namespace {

Descriptor shared_memory(std::size_t size) {
  Descriptor file(::memfd_create("retrace-progress", MFD_CLOEXEC));
  if (!file || ::ftruncate(file.get(), static_cast<off_t>(size)) != 0) fail_with_errno({}, "make shared memory");
  return file;
}

}  // namespace

Progress::Progress() : Progress(shared_memory(sizeof(Page))) {}

Progress::Progress(Descriptor page) : file_(std::move(page)) {
  void* address = ::mmap(nullptr, sizeof(Page), PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0);
  if (address == MAP_FAILED) fail_with_errno({}, "map the progress page");
  page_ = static_cast<Page*>(address);
}

Progress::~Progress() { ::munmap(page_, sizeof(Page)); }

void Progress::name_function(std::uint32_t index, std::string_view name) {
  if (index < kFunctions) page_->names[index][name.copy(page_->names[index], kNameLength - 1)] = '\0';
}

Place Progress::place() const {
  const std::uint64_t calls = page_->calls.load(std::memory_order_relaxed);
  if (calls == 0) return {};
  Place place{.call = calls - 1};
  if (const std::uint32_t index = page_->function.load(std::memory_order_relaxed); index < kFunctions) {
    place.function.assign(page_->names[index], ::strnlen(page_->names[index], kNameLength));
  }
  return place;
}

}  // namespace retrace
