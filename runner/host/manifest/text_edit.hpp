#pragma once

#include "manifest/document.hpp"

namespace retrace {

/// `document` with the least change to its text that makes it read as `wanted`, in the style of the text around it.
/// `wanted` is a copy of its root with one change: a value replaced, or an entry added at the end of a map or a list.
/// The new text is read back, and an Error is thrown unless it gives `wanted`.
Document edited_document(const Document& document, const Node& wanted);

}  // namespace retrace
