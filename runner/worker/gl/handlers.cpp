#include "gl/handlers.hpp"

namespace retrace {

Handlers::Handlers() {
  add_accumulation_handlers(*this);
  add_array_handlers(*this);
  add_binding_handlers(*this);
  add_buffer_handlers(*this);
  add_list_handlers(*this);
  add_program_handlers(*this);
  add_read_handlers(*this);
  add_state_handlers(*this);
}

void Handlers::add(std::initializer_list<std::string_view> names, Handler handler) {
  for (const std::string_view name : names) by_name_[name] = handler;
}

Handler Handlers::find(const Function& function) const {
  for (const std::string_view name : {function.name, function.canonical().name}) {
    if (const auto found = by_name_.find(name); found != by_name_.end()) return found->second;
  }
  return function.render == Render::draw ? replay_draw : nullptr;
}

}  // namespace retrace
