#include "gl/messages.hpp"

#include "base/text.hpp"
#include "gl/progress_page.hpp"

namespace retrace {
namespace {

constexpr std::size_t kMostMessages = 1000;
constexpr std::size_t kLongestMessage = 1 << 16;

std::string error_name(GLenum error) {
  constexpr const char* kNames[] = {"INVALID_ENUM",
                                    "INVALID_VALUE",
                                    "INVALID_OPERATION",
                                    "STACK_OVERFLOW",
                                    "STACK_UNDERFLOW",
                                    "OUT_OF_MEMORY",
                                    "INVALID_FRAMEBUFFER_OPERATION",
                                    "CONTEXT_LOST"};
  const std::size_t index = error - GL_INVALID_ENUM;
  return index < std::size(kNames) ? fmt::format("GL_{}", kNames[index]) : fmt::format("GL error {:#x}", error);
}

}  // namespace

void Messages::watch(Context& context) {
  if (strict_) ++probes_sent_;
  if (!context.features.debug_output) return;
  glDebugMessageCallback(on_debug_message, this);
  glDebugMessageControl(GL_DONT_CARE, GL_DONT_CARE, GL_DONT_CARE, 0, nullptr, GL_FALSE);
  glDebugMessageControl(GL_DEBUG_SOURCE_API, GL_DEBUG_TYPE_ERROR, GL_DONT_CARE, 0, nullptr, GL_TRUE);
  glDebugMessageControl(GL_DEBUG_SOURCE_THIRD_PARTY, GL_DEBUG_TYPE_MARKER, GL_DONT_CARE, 0, nullptr, GL_TRUE);
  glEnable(GL_DEBUG_OUTPUT);
  if (strict_) glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
  // Some layers offer the extension and never call back, and outside a debug context no driver has to.
  const int heard = probes_heard_;
  glDebugMessageInsert(GL_DEBUG_SOURCE_THIRD_PARTY, GL_DEBUG_TYPE_MARKER, 0, GL_DEBUG_SEVERITY_HIGH, -1, "retrace");
  take_gl_errors();
  context.reports_errors = probes_heard_ != heard;
}

void GLAPIENTRY Messages::on_debug_message(GLenum source, GLenum type, GLuint, GLenum, GLsizei, const GLchar* text,
                                           const void* self) {
  auto& messages = *static_cast<Messages*>(const_cast<void*>(self));
  if (source == GL_DEBUG_SOURCE_THIRD_PARTY && type == GL_DEBUG_TYPE_MARKER) ++messages.probes_heard_;
  // A driver with a thread may also deliver the trace's errors during a call of ours.
  const char* own_function = progress_page().own_function;
  const bool is_ours = own_function != nullptr && (messages.strict_ || contains(text, own_function));
  if (source == GL_DEBUG_SOURCE_API && type == GL_DEBUG_TYPE_ERROR && !is_ours) messages.add("gl_error", text);
}

void Messages::poll() {
  // The callback, where there is one, has already said the same in more words.
  const bool was_told = error_count_ != errors_at_last_poll_;
  if (const GLenum error = take_gl_error(); error != GL_NO_ERROR) {
    if (!was_told) add("gl_error", error_name(error));
    take_gl_errors();
  }
  errors_at_last_poll_ = error_count_;
}

std::size_t Messages::add(std::string kind, std::string_view text) {
  DriverMessage message{.kind = std::move(kind), .text = std::string(trim(text).substr(0, kLongestMessage))};
  const bool is_error = message.kind == "gl_error";
  const bool is_in_step = std::this_thread::get_id() == thread_ && call_ != nullptr;
  if (is_error) ++error_count_;
  if (is_error && std::this_thread::get_id() != thread_) ++late_error_count_;
  if (is_in_step) {
    message.call = call_->number;
    message.function = call_->name();
  }
  const std::lock_guard lock(mutex_);
  auto key = std::tuple(message.kind, message.function, message.text);
  if (messages_.size() >= kMostMessages && !index_of_.contains(key)) {
    message.text = "further messages, which are not listed";
    key = {message.kind, "", message.text};
  }
  const auto [entry, is_new] = index_of_.try_emplace(std::move(key), messages_.size());
  if (is_new) {
    messages_.push_back(std::move(message));
  } else {
    ++messages_[entry->second].count;
  }
  if (is_error && is_in_step) fresh_errors_.push_back(entry->second);
  return entry->second;
}

std::vector<DriverMessage> Messages::all() const {
  const std::lock_guard lock(mutex_);
  return messages_;
}

std::string Messages::text_of(std::size_t index) const {
  const std::lock_guard lock(mutex_);
  return messages_[index].text;
}

}  // namespace retrace
