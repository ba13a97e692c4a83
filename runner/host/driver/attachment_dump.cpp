#include "driver/attachment_dump.hpp"

#include "base/json.hpp"
#include "image/png.hpp"

namespace retrace {

fs::path write_attachments(const fs::path& folder, CallNumber call, const std::vector<Attachment>& attachments) {
  Json list = Json::array();
  for (const auto& [facts, image] : attachments) {
    Json& entry = list.emplace_back(facts);
    entry["file"] = nullptr;
    if (image.empty()) continue;
    const std::string name =
        fmt::format("context{}-framebuffer{}-{}.png", facts.context, facts.framebuffer, facts.attachment);
    write_png(folder / name, image);
    entry["file"] = name;
  }
  fs::path index = folder / "attachments.json";
  write_file(index, json_text({{"format_version", 1}, {"call", call}, {"attachments", list}}) + "\n");
  return index;
}

}  // namespace retrace
