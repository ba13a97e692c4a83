#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <string>

#include "base/error.hpp"

namespace retrace {

/// Other people's traces, pictures and manifests. They are not part of the project, and may be absent.
std::filesystem::path corpus_folder();
std::filesystem::path source_folder();

/// Matches a callable that throws an Error whose message holds `text`.
inline auto FailsWith(const std::string& text) { return testing::ThrowsMessage<Error>(testing::HasSubstr(text)); }

}  // namespace retrace

#define SKIP_WITHOUT_CORPUS() \
  if (!std::filesystem::exists(retrace::corpus_folder())) GTEST_SKIP() << "no corpus at " << retrace::corpus_folder()
