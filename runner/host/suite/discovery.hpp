#pragma once

#include <optional>
#include <string>
#include <vector>

#include "suite/run.hpp"

namespace retrace {

/// The exit status of retrace_tests where every row was skipped.
constexpr int kExitAllSkipped = 77;

/// Each row's name as a GoogleTest parameter: [A-Za-z0-9_] only, with a stable suffix where two would be the same.
Strings parameter_names(const std::vector<Row>& rows);

struct CTestOptions {
  std::string test_prefix;  ///< What GoogleTest puts before a parameter's name.
  Strings labels;           ///< For every test, beside its own.
  std::optional<int> shards;
  Strings excerpts;  ///< For each row, or empty: where its test finds the part of the manifest that it needs.
};

/// CMake code that adds one test a row, for cmake/RetraceAddTests.cmake to evaluate when ctest starts.
std::string ctest_script(const Suite& suite, const CTestOptions& options);

}  // namespace retrace
