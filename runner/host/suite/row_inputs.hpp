#pragma once

#include "manifest/row.hpp"
#include "suite/result.hpp"

namespace retrace {

/// What would decide the row's result now. It hashes the files that are there, and downloads nothing.
RowInputs inputs_of(const Row& row);

/// Throws an Error that says why, unless the result answers what the row asks with the inputs `now`.
/// The libraries and the choices count only where `now` has any, since a merge need not repeat a run's options.
void require_current(const Result& result, const Row& row, const RowInputs& now);

}  // namespace retrace
