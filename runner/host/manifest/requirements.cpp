#include "manifest/requirements.hpp"

#include <algorithm>
#include <cctype>

#include "manifest/document.hpp"

namespace retrace {
namespace {

/// A mistyped version would skip the case on every driver, so only those that exist are taken.
int read_version(const Node& node, const Strings& versions) {
  const std::string text = contains(node.text, ".") ? node.text : node.text + ".0";
  if (!node.is_scalar() || !contains(versions, text)) node.fail_as_not("one of the versions " + join(versions, ", "));
  return (text[0] - '0') * 10 + (text[2] - '0');
}

}  // namespace

std::string version_text(int version) { return fmt::format("{}.{}", version / 10, version % 10); }

std::string Requirements::text() const {
  Strings parts = extensions;
  if (gles != 0) parts.insert(parts.begin(), "OpenGL ES " + version_text(gles));
  if (gl != 0) parts.insert(parts.begin(), "OpenGL " + version_text(gl));
  return join(parts, " and ");
}

Requirements read_requirements(const Node& node) {
  if (!node.is_map()) node.fail_as_not("a map, such as {gl: 4.4, extensions: [GL_ARB_bindless_texture]}");
  node.allow_keys({"gl", "gles", "extensions"});
  Requirements needs;
  if (const Node* gl = node.find("gl")) {
    needs.gl =
        read_version(*gl, split("1.0 1.1 1.2 1.3 1.4 1.5 2.0 2.1 3.0 3.1 3.2 3.3 4.0 4.1 4.2 4.3 4.4 4.5 4.6", ' '));
  }
  if (const Node* gles = node.find("gles")) needs.gles = read_version(*gles, split("1.0 1.1 2.0 3.0 3.1 3.2", ' '));
  if (const Node* extensions = node.find("extensions")) {
    needs.extensions = extensions->as_names();
    for (const std::string& name : needs.extensions) {
      const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
      if (name.starts_with("GL_") && std::ranges::all_of(name, is_plain)) continue;
      fail_at(extensions->place(), "'{}' is not the name of an extension, such as GL_ARB_bindless_texture", name);
    }
  }
  return needs;
}

}  // namespace retrace
