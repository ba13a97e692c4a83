#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "gl/restorer.hpp"

// The state that decides what becomes of a fragment, as one table: it is shown, changed and put back from here.

namespace retrace {

struct StateField {
  enum class Kind { boolean, choice, integer, real };

  const char* name;  ///< Such as "depth.func".
  GLenum query;
  Kind kind;
  int count = 1;
  std::span<const GLenum> choices;
};

/// The fields that one GL function sets together.
struct StateGroup {
  std::vector<StateField> fields;
  void (*apply)(const double* values);

  /// The values of all fields in a row; nothing where the context lacks this state.
  std::optional<std::vector<double>> read() const;
};

const std::vector<StateGroup>& pipeline_state();

/// Null for an unknown name.
const StateField* find_state_field(std::string_view name);

/// Gives a field of the current context these values, until `restorer` ends.
void override_state(std::string_view name, const std::vector<double>& values, Restorer& restorer);

}  // namespace retrace
