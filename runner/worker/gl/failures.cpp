#include "gl/failures.hpp"

#include <utility>

#include <algorithm>
#include <iterator>

#include "base/text.hpp"

namespace retrace {

std::vector<Failures::Failure> Failures::all() const {
  std::vector<Failure> all = all_;
  for (const auto& [number, context] : contexts_)
    all.insert(all.end(), context.presumed.begin(), context.presumed.end());
  return all;
}

void Failures::add_broken(const Context& context, ObjectClass object_class, std::uint64_t traced, std::size_t message) {
  if (!is_wanted_) return;
  Built& broken = built(context, object_class, traced);
  broken.logs.insert(message);
  for (const std::uint64_t name : broken.shaders) {
    const Built& shader = built(context, ObjectClass::shader, name);
    broken.logs.insert(shader.logs.begin(), shader.logs.end());
    broken.failed_in_recording |= shader.failed_in_recording;
  }
}

void Failures::use(const Call& call, const Context& context, std::uint64_t program) {
  const Built& used = built(context, ObjectClass::program, program);
  if (used.failed_in_recording) return;
  for (const std::size_t log : used.logs) add(log, call);
}

Failures::Meaning Failures::meaning_of(const Function& function) {
  if (function.render == Render::draw || function.render == Render::dispatch) return Meaning::render;
  static const std::map<std::string_view, Meaning> meanings = {
      {"glUseProgram", Meaning::use},          {"glUseProgramStages", Meaning::use_stages},
      {"glCreateProgram", Meaning::create},    {"glCreateShader", Meaning::create},
      {"glAttachShader", Meaning::attach},     {"glDetachShader", Meaning::detach},
      {"glCompileShader", Meaning::build},     {"glLinkProgram", Meaning::build},
      {"glProgramBinary", Meaning::build},     {"glGetShaderiv", Meaning::ask_status},
      {"glGetProgramiv", Meaning::ask_status}, {"glGetObjectParameterivARB", Meaning::ask_status},
      {"glGetError", Meaning::ask_error}};
  const auto found = meanings.find(function.canonical().name);
  return found == meanings.end() ? Meaning::other : found->second;
}

void Failures::before(const Call& call, const Function& function, const Context& context) {
  const Meaning meaning = meanings_.get(call, [&](const std::string&) { return meaning_of(function); });
  if (meaning == Meaning::other) return;
  const auto first = static_cast<std::uint64_t>(call[0].integer());
  const auto second = static_cast<std::uint64_t>(call[1].integer());
  OfContext& of_context = contexts_[context.number];
  if (meaning == Meaning::render) {
    use(call, context, of_context.program);
  } else if (meaning == Meaning::use) {
    of_context.program = first;
  } else if (meaning == Meaning::use_stages) {
    use(call, context, call[2].integer());
  } else if (meaning == Meaning::create) {
    built(context, function.result_class, call.result.integer()) = {};
  } else if (meaning == Meaning::attach) {
    built(context, ObjectClass::program, first).shaders.insert(second);
  } else if (meaning == Meaning::detach) {
    built(context, ObjectClass::program, first).shaders.erase(second);
  } else if (meaning == Meaning::build) {
    Built& again = built(context, function.parameters[0].object_class, first);
    again = {.shaders = again.shaders};
  } else if (meaning == Meaning::ask_status) {
    const bool asks_status = second == GL_COMPILE_STATUS || second == GL_LINK_STATUS;
    if (asks_status && !call[2].items().empty() && call[2].items()[0].integer() == GL_FALSE)
      built(context, function.parameters[0].object_class, first).failed_in_recording = true;
  } else {
    std::vector<Failure> errors = std::exchange(of_context.unconfirmed, {});
    std::ranges::copy(std::exchange(of_context.presumed, {}), std::back_inserter(errors));
    if (!call.result.is_null() && call.result.integer() == GL_NO_ERROR)
      all_.insert(all_.end(), errors.begin(), errors.end());
  }
}

void Failures::after(const Call& call, const Function& function, const Context& context, const Messages& messages) {
  for (const std::size_t error : messages.fresh_errors()) {
    OfContext& of_context = contexts_[context.number];
    const std::string text = messages.text_of(error);
    if (contains(text, "OUT_OF_MEMORY")) {
      add(error, call);
    } else if (of_context.incomplete && function.render != Render::none && contains(text, "INVALID_FRAMEBUFFER")) {
      add(*of_context.incomplete, call);
    } else {
      of_context.unconfirmed.push_back({error, call.number});
    }
  }
}

}  // namespace retrace
