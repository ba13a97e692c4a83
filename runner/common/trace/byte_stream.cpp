#include "trace/byte_stream.hpp"

#include <algorithm>
#include <cmath>

namespace retrace {

bool ByteStream::load_chunk() {
  if (status_ != Container::Status::more) return false;
  before_next_chunk_();
  progress_before_chunk_ = chunk_.progress;
  next_ = end_ = nullptr;
  status_ = Container::Status::end;  // It stays so if the container throws.
  status_ = container_->read(chunk_);
  if (status_ != Container::Status::more) return false;
  next_ = chunk_.bytes.data();
  end_ = next_ + chunk_.bytes.size();
  loaded_ += chunk_.bytes.size();
  return true;
}

void ByteStream::need_chunk() {
  if (!load_chunk()) throw End{};
}

void ByteStream::read_across_chunks(char* buffer, std::size_t size) {
  while (size > 0) {
    if (next_ == end_) need_chunk();
    const std::size_t part = std::min<std::size_t>(size, end_ - next_);
    buffer = std::copy_n(borrow(part), part, buffer);
    size -= part;
  }
}

double ByteStream::progress() const {
  if (status_ != Container::Status::more || chunk_.bytes.empty()) return status_ == Container::Status::more ? 0 : 1;
  return std::lerp(chunk_.progress, progress_before_chunk_, static_cast<double>(end_ - next_) / chunk_.bytes.size());
}

}  // namespace retrace
