#pragma once

#include <vector>

#include "manifest/document.hpp"
#include "manifest/row.hpp"

namespace retrace {

/// Reads a manifest or one of Mesa's lists, and gives its rows in the file's order. It opens no fixture.
/// Throws an Error with the file and line for anything that it does not understand, and for a file without rows.
std::vector<Row> load_rows(const fs::path& manifest, const LoadOptions& options = {});

/// The same for a file that has been read, and without the rows' costs.
std::vector<Row> rows_in(Document document, const LoadOptions& options);

/// The row of the same case as `row` on this backend and lane. Where `rows` has none, it is `row` with that driver.
Row row_on(const std::vector<Row>& rows, Row row, const std::string& backend, const std::string& lane,
           const DriverChoice& choice);

/// The key of a document's root whose items Row::case_index counts.
const char* key_of_cases(const Node& root);

}  // namespace retrace
