// Waits, barriers, and the markers that name parts of a frame.
#include "plan/access.hpp"

namespace retrace::plan {
namespace {

void finish(Tracker& tracker, const GlCall&) { wait_for_driver(tracker); }

void order(Tracker& tracker, const GlCall& call) {
  order_work(tracker, call.meaning.kind << 16 ^ static_cast<std::uint32_t>(call.get("barriers")));
}

/// The replayer waits where the recording saw the fence signalled.
void wait_for_fence(Tracker& tracker, const GlCall& call) {
  const std::int64_t result = call.call.result.integer();
  const auto values = call.value("values").items();
  const bool has_waited = result == GL_ALREADY_SIGNALED || result == GL_CONDITION_SATISFIED ||
                          (!values.empty() && values[0].integer() == GL_SIGNALED);
  const Lifetime* const fence = lifetime_of(tracker, ObjectClass::sync, call[0]);
  tracker.runs_if_cautious();
  if (has_waited && fence != nullptr) wait_for_driver(tracker, fence->made);
}

void push_group(Tracker& tracker, const GlCall&) {
  tracker.runs_if_cautious();
  open_bracket(tracker, kGroupKey);
}

void pop_group(Tracker& tracker, const GlCall&) {
  tracker.runs_if_cautious();
  close_bracket(tracker, kGroupKey);
}

constexpr Rule kSyncRules[] = {
    {"Finish", finish},
    {"Flush", order},
    {"WaitSync MemoryBarrier* TextureBarrier* BlendBarrier FramebufferFetchBarrier*", order, ListMode::unsure},
    {"ClientWaitSync GetSynciv", wait_for_fence},
    {"SetFence* FinishFence* TestFence* GetFenceivNV", always_run, ListMode::unsure},
    {"PushDebugGroup PushGroupMarkerEXT", push_group},
    {"PopDebugGroup PopGroupMarkerEXT", pop_group},
    {"FenceSync DeleteSync FrameTerminatorGREMEDY InsertEventMarkerEXT StringMarkerGREMEDY ObjectLabel ObjectPtrLabel "
     "LabelObjectEXT",
     run_if_cautious},
};

}  // namespace

std::span<const Rule> sync_rules() { return kSyncRules; }

}  // namespace retrace::plan
