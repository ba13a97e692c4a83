#include "support/corpus.hpp"

namespace retrace {

std::filesystem::path corpus_folder() { return std::filesystem::path(RETRACE_CORPUS).lexically_normal(); }

std::filesystem::path source_folder() { return RETRACE_SOURCE; }

}  // namespace retrace
