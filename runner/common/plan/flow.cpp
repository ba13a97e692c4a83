#include "plan/flow.hpp"

#include <algorithm>
#include <string_view>

namespace retrace::plan {
namespace {

// Together they hold the record to about 170 MB. Five million calls of a game take a third of the entries.
constexpr std::size_t kMostEntries = 24 << 20;
constexpr std::size_t kMostSharedEntries = 4 << 20;
constexpr std::size_t kMostCells = 500'000;
constexpr std::size_t kMostOptionalParts = 250'000;
constexpr std::size_t kMostSharedSteps = 250'000;
constexpr std::uint32_t kMostCalls = 33'000'000;  // So that a unit's count fits its entry.

}  // namespace

Flow::Flow() : wholes_{Cell::everything} {}

std::size_t Flow::PartHash::operator()(const PartKey& part) const noexcept {
  constexpr std::uint64_t kOdd = 0x9e3779b97f4a7c15;
  const std::uint64_t head = std::uint64_t{part.key.kind} << 32 | static_cast<std::uint32_t>(part.whole);
  const std::uint64_t mixed = ((head * kOdd + part.key.first) * kOdd + part.key.second) * kOdd;
  return mixed ^ mixed >> 32;
}

Cell Flow::add_cell(Cell whole, Label label) {
  const auto cell = static_cast<Cell>(wholes_.size());
  wholes_.push_back(whole);
  if (label.kind != nullptr) labels_[cell] = label;
  return cell;
}

Cell Flow::part(Cell whole, const Key& key) {
  const auto [found, is_new] = parts_.try_emplace({whole, key});
  if (is_new) found->second = add_cell(whole);
  return found->second;
}

Flow& Flow::replaces_part(Cell whole, const Key& key) {
  if (parts_.size() < kMostOptionalParts) return replaces(part(whole, key));
  const auto found = parts_.find({whole, key});
  return found != parts_.end() ? replaces(found->second) : changes(whole);
}

std::uint32_t Flow::share_step() {
  const std::string_view bytes(reinterpret_cast<const char*>(step_.data()), step_.size() * sizeof(step_[0]));
  std::uint32_t& after_length = shared_by_hash_[std::hash<std::string_view>()(bytes)];
  if (after_length == 0 || shared_steps_[after_length - 1] != step_.size() ||
      !std::equal(step_.begin(), step_.end(), shared_steps_.begin() + after_length)) {
    shared_steps_.push_back(step_.size());
    after_length = shared_steps_.size();
    shared_steps_.insert(shared_steps_.end(), step_.begin(), step_.end());
  }
  return after_length;
}

void Flow::store_step() {
  constexpr std::size_t kLongestPlainStep = 4;
  if (step_.size() > kLongestPlainStep && shared_steps_.size() + step_.size() < kMostSharedEntries &&
      shared_by_hash_.size() < kMostSharedSteps) {
    entries_.push_back(entry(Tag::shared_step, share_step()));
  } else {
    for (const std::uint32_t access : step_) entries_.push_back(access);
  }
  step_.clear();
}

void Flow::end_step() {
  if (step_.empty()) return;
  store_step();
  entries_.push_back(entry(Tag::step_end, 0));
}

void Flow::end_unit() {
  store_step();
  entries_.push_back(entry(Tag::unit_end, calls_in_unit_ * kOneCall | flags_));
  if (cost_ > 0) costs_.emplace_back(position_, std::min<std::uint64_t>(cost_, UINT32_MAX));
  position_ += calls_in_unit_;
  cost_ = calls_in_unit_ = flags_ = 0;
}

void Flow::extend_last_unit() {
  entries_.back() += kOneCall << kTagBits;
  ++position_;
}

Flow::Root Flow::take_root() {
  Root root{mark(), step_};
  step_.clear();
  return root;
}

bool Flow::is_full(std::size_t scale) const {
  const std::size_t entries = entries_.size() + 2 * (links_.size() + costs_.size()) + 6 * waits_.size();
  return entries > scale * kMostEntries || wholes_.size() > scale * kMostCells ||
         position_ + calls_in_unit_ > kMostCalls;
}

bool Flow::has_spare_cells() const { return wholes_.size() < kMostOptionalParts; }

}  // namespace retrace::plan
