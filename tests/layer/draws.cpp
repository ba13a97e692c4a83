#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <iterator>

#include "layer/faults.hpp"
#include "layer/system_driver.hpp"

namespace fault_layer {

Draw::Draw() {
  static std::atomic<long> draws;
  const long count = ++draws;
  const std::string number = std::to_string(count);
  if (fault("crash") == number) crash(SIGSEGV);
  if (fault("exit") == number) ::_exit(0);
  if (fault("hang") == number) {
    std::fprintf(stderr, "fault layer: hanging in pid %d\n", ::getpid());
    while (true) ::pause();
  }
  if (fault("error") == number) call_system("glEnable", GLenum{0xdead});
  dropped_ = fault("drop") == number || fault("stale") == std::to_string(++draws_since_read);
  tinted_ = fault("tint") == number || (fault("tint_from") && count >= std::stol(*fault("tint_from")));
  if (const auto texture = fault("tint_texture")) {
    GLint bound = 0;
    call_system("glGetIntegerv", GL_TEXTURE_BINDING_2D, &bound);
    tinted_ |= std::to_string(bound) == *texture;
  }
  if (!tinted_) return;

  constexpr GLenum kFactors[] = {GL_BLEND_SRC_RGB, GL_BLEND_DST_RGB, GL_BLEND_SRC_ALPHA, GL_BLEND_DST_ALPHA};
  for (std::size_t index = 0; index < std::size(kFactors); ++index) {
    call_system("glGetIntegerv", kFactors[index], &factors_[index]);
  }
  call_system("glGetFloatv", GL_BLEND_COLOR, &color_[0]);
  blended_ = call_system<GLboolean>("glIsEnabled", GL_BLEND) == GL_TRUE;
  call_system("glEnable", GL_BLEND);
  call_system("glBlendColor", 0.6F, 0.2F, 0.4F, 1.0F);
  call_system("glBlendFunc", GL_CONSTANT_COLOR, GL_ZERO);
}

Draw::~Draw() {
  if (!tinted_) return;
  if (!blended_) call_system("glDisable", GL_BLEND);
  call_system("glBlendColor", color_[0], color_[1], color_[2], color_[3]);
  call_system("glBlendFuncSeparate", factors_[0], factors_[1], factors_[2], factors_[3]);
}

}  // namespace fault_layer
