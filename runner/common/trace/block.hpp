#pragma once

#include <cstdlib>
#include <memory>

namespace retrace {

/// Uninitialised memory that is about to be filled. A large block lies on huge pages where the system has them.
class Block {
 public:
  Block() = default;
  /// At least that many bytes.
  explicit Block(std::size_t bytes);

  char* data() const { return bytes_.get(); }
  std::size_t size() const { return bytes_ ? size_ : 0; }

 private:
  struct Free {
    void operator()(char* bytes) const { std::free(bytes); }
  };
  std::unique_ptr<char, Free> bytes_;
  std::size_t size_ = 0;
};

}  // namespace retrace
