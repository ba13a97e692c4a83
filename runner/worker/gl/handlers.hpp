#pragma once

#include <initializer_list>
#include <string_view>
#include <unordered_map>

#include "gl/invocation.hpp"

namespace retrace {

/// Replays a function for which the roles of its parameters are not enough.
using Handler = void (*)(Invocation&);

/// The one table of such functions.
class Handlers {
 public:
  Handlers();

  /// Aliases of the names are covered too, unless they have an entry of their own.
  void add(std::initializer_list<std::string_view> names, Handler handler);
  /// Null for a function that needs none.
  Handler find(const Function& function) const;

 private:
  std::unordered_map<std::string_view, Handler> by_name_;
};

// One file each.
void add_accumulation_handlers(Handlers& handlers);
void add_array_handlers(Handlers& handlers);
void add_binding_handlers(Handlers& handlers);
void add_buffer_handlers(Handlers& handlers);
void add_list_handlers(Handlers& handlers);
void add_program_handlers(Handlers& handlers);
void add_read_handlers(Handlers& handlers);
void add_state_handlers(Handlers& handlers);
void replay_draw(Invocation& invocation);

}  // namespace retrace
