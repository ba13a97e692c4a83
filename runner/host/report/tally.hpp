#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "suite/result.hpp"

namespace retrace {

/// "expected failure" for Status::expected_failure.
std::string status_words(Status status);

/// "DirectGLES", or "DirectGLES.verify" in another lane than monolith.
std::string column_of(const Result& result);

std::size_t count_failures(const std::vector<Result>& results);

/// "llvmpipe (LLVM 15.0.6, 256 bits), version 4.5 Mesa 22.3.6", for each renderer that answered in a backend or a
/// column. A comparison names both sides where they differ.
std::map<std::string, std::string> renderers_by(const std::function<std::string(const Result&)>& group,
                                                const std::vector<Result>& results);

/// "All 12 rows passed (11 pass, 1 flake)" or "2 of 12 rows failed (10 pass, 1 fail, 1 crash)".
std::string verdict_line(const std::vector<Result>& results);

}  // namespace retrace
