#pragma once

#include <string>

namespace retrace {

/// The frame server's page, whole: it asks for nothing but the API. Its script and style tags carry `nonce`.
std::string frame_page(const std::string& nonce);

}  // namespace retrace
