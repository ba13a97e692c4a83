#include "plan/patches.hpp"

#include <algorithm>

#include "plan/rule.hpp"

namespace retrace::plan {
namespace {

constexpr std::size_t kMostPatches = 32;
constexpr std::size_t kMostPieces = 64;

Key key_of(const Area& area) {
  const auto pair = [](std::int64_t high, std::int64_t low) {
    return static_cast<std::uint64_t>(high) << 32 | static_cast<std::uint32_t>(low);
  };
  return {kRangeKey, pair(area.x, area.y), pair(area.width, area.height)};
}

std::vector<Area> without(const std::vector<Area>& pieces, const Area& hole) {
  std::vector<Area> rest;
  for (const Area& piece : pieces) {
    const Area cut = piece & hole;
    if (cut.is_empty()) {
      rest.push_back(piece);
      continue;
    }
    const std::int64_t right = cut.x + cut.width;
    const std::int64_t top = cut.y + cut.height;
    for (const Area& side : {Area{piece.x, piece.y, piece.width, cut.y - piece.y},
                             {piece.x, top, piece.width, piece.y + piece.height - top},
                             {piece.x, cut.y, cut.x - piece.x, cut.height},
                             {right, cut.y, piece.x + piece.width - right, cut.height}})
      if (!side.is_empty()) rest.push_back(side);
  }
  return rest.size() <= kMostPieces ? rest : pieces;
}

}  // namespace

std::optional<Cell> Patches::lay(Flow& flow, const Area& area) {
  auto patch = std::ranges::find(patches_, area, &Patch::area);
  if (patch == patches_.end()) {
    if (patches_.size() == kMostPatches || !flow.has_spare_cells()) return std::nullopt;
    patch = patches_.insert(patch, {area, flow.part(whole_, key_of(area))});
  }
  patch->visible.assign(1, area);
  return patch->cell;
}

Cell Patches::replace(Flow& flow, const Area& area) {
  std::erase_if(patches_, [&](Patch& patch) {
    if (patch.area == area || (patch.area & area).is_empty()) return false;
    patch.visible = without(patch.visible, area);
    if (patch.visible.empty()) flow.hides(patch.cell);
    return patch.visible.empty();
  });
  const std::optional<Cell> cell = lay(flow, area);
  is_crowded_ |= !cell;
  cell ? flow.replaces(*cell) : flow.replaces_part(whole_, key_of(area));
  return cell.value_or(whole_);
}

void Patches::change(Flow& flow, const Area& area) { flow.changes(lay(flow, area).value_or(whole_)); }

void Patches::read(Flow& flow, const Area& area) const {
  const auto is_same = [&](const Patch& patch) { return patch.area == area; };
  // Only the read of a part also reaches the writes to the whole.
  if (is_crowded_ || std::ranges::none_of(patches_, is_same)) return void(flow.reads(whole_));
  for (const Patch& patch : patches_)
    if (!(patch.area & area).is_empty()) flow.reads(patch.cell);
}

void ByteRanges::split_at(std::uint64_t offset) {
  auto range = visible_.lower_bound(offset);
  if (range == visible_.begin() || (--range)->second.end <= offset) return;
  visible_[offset] = range->second;
  range->second.end = offset;
  ++counts_[range->second.cell];
}

Cell ByteRanges::replace(Flow& flow, Cell whole, std::uint64_t offset, std::uint64_t size) {
  const std::uint64_t end = offset + size;
  if (end <= offset || (spare_.empty() && !flow.has_spare_cells())) {
    flow.changes(whole);
    return whole;
  }
  split_at(offset);
  split_at(end);
  for (auto range = visible_.lower_bound(offset); range != visible_.end() && range->first < end;
       range = visible_.erase(range)) {
    if (--counts_[range->second.cell] > 0) continue;
    flow.hides(range->second.cell);
    spare_.push_back(range->second.cell);
  }
  if (spare_.empty()) spare_.push_back(flow.add_cell(whole));
  const Cell cell = spare_.back();
  spare_.pop_back();
  visible_[offset] = {end, cell};
  counts_[cell] = 1;
  flow.replaces(cell);
  return cell;
}

void ByteRanges::hide(Flow& flow, Cell whole) {
  flow.hides(whole);
  for (const auto& [offset, range] : visible_)
    if (--counts_[range.cell] == 0) spare_.push_back(range.cell);
  visible_.clear();
}

}  // namespace retrace::plan
