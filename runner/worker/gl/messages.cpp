#include "gl/messages.hpp"

#include "base/text.hpp"

namespace retrace {
namespace {

constexpr std::size_t kMostMessages = 1000;
constexpr std::size_t kLongestMessage = 1 << 16;
/// A lost context answers glGetError for ever.
constexpr int kMostErrorFlags = 8;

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
  if (source == GL_DEBUG_SOURCE_API && type == GL_DEBUG_TYPE_ERROR) messages.add("gl_error", text);
}

void Messages::poll() {
  // The callback, where there is one, has already said the same in more words.
  const bool was_told = error_count_ != errors_at_last_poll_;
  for (int flag = 0; flag < kMostErrorFlags; ++flag) {
    const GLenum error = glGetError();
    if (error == GL_NO_ERROR) break;
    if (!was_told) add("gl_error", error_name(error));
  }
  errors_at_last_poll_ = error_count_;
}

void Messages::add(std::string kind, std::string_view text) {
  GlMessage message{.kind = std::move(kind), .text = std::string(trim(text).substr(0, kLongestMessage))};
  if (message.kind == "gl_error") ++error_count_;
  if (message.kind == "gl_error" && std::this_thread::get_id() != thread_) ++late_error_count_;
  if (std::this_thread::get_id() == thread_ && call_ != nullptr) {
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
}

std::vector<GlMessage> Messages::all() const {
  const std::lock_guard lock(mutex_);
  return messages_;
}

std::size_t Messages::size() const {
  const std::lock_guard lock(mutex_);
  return messages_.size();
}

OwnCalls::OwnCalls(const Context& context) : was_reporting_(context.features.debug_output) {
  if (was_reporting_) was_reporting_ = glIsEnabled(GL_DEBUG_OUTPUT) == GL_TRUE;
  if (was_reporting_) glDisable(GL_DEBUG_OUTPUT);
  take_gl_errors();
}

OwnCalls::~OwnCalls() {
  take_gl_errors();
  if (was_reporting_) glEnable(GL_DEBUG_OUTPUT);
}

bool take_gl_errors() {
  int flags = 0;
  while (flags < kMostErrorFlags && glGetError() != GL_NO_ERROR) ++flags;
  return flags > 0;
}

}  // namespace retrace
