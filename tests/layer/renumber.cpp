#include <algorithm>
#include <atomic>

#include "layer/exports.hpp"
#include "layer/faults.hpp"

namespace fault_layer {
namespace {

constexpr unsigned kNameMask = 0x4007;
constexpr int kLocationOffset = 20000;

std::atomic<bool> has_explicit_locations;

bool renumbers() {
  static const bool asked = fault("renumber").has_value();
  return asked;
}

}  // namespace

// It is its own inverse, so that names which the caller picks without asking work too.
unsigned other_name(unsigned name) { return renumbers() && name != 0 && name != kNameMask ? name ^ kNameMask : name; }

void other_names(int count, unsigned* names) {
  if (names != nullptr && count > 0) std::transform(names, names + count, names, other_name);
}

OtherNames::OtherNames(int count, const unsigned* names) {
  if (names == nullptr || count <= 0) return;
  names_ = new unsigned[count];
  std::transform(names, names + count, names_, other_name);
}

OtherNames::~OtherNames() { delete[] names_; }

int location_for_caller(int location) { return renumbers() && location >= 0 ? location + kLocationOffset : location; }

int location_for_driver(int location) {
  if (!renumbers() || location < 0) return location;
  if (location >= kLocationOffset) return location - kLocationOffset;
  // A location that was never handed out must not work by chance.
  return has_explicit_locations ? location : location + kLocationOffset;
}

void note_explicit_locations() { has_explicit_locations = true; }

}  // namespace fault_layer
