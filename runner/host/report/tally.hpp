#pragma once

#include <string>
#include <vector>

#include "suite/result.hpp"

namespace retrace {

/// "expected failure" for Status::expected_failure.
std::string status_words(Status status);

/// "DirectGLES", or "DirectGLES.verify" in another lane than monolith.
std::string column_of(const Result& result);

std::size_t count_failures(const std::vector<Result>& results);

/// "All 12 rows passed (11 pass, 1 flake)" or "2 of 12 rows failed (10 pass, 1 fail, 1 crash)".
std::string verdict_line(const std::vector<Result>& results);

}  // namespace retrace
