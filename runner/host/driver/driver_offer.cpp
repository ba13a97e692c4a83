#include "driver/driver_offer.hpp"

#include <algorithm>
#include <cstdio>
#include <vector>

#include "driver/driver_run.hpp"

namespace retrace {
namespace {

/// The kinds of context that can tell of these needs, the likeliest first. Drivers answer with their highest version.
std::vector<ContextRequest> contexts_for(const Requirements& needs) {
  std::vector<ContextRequest> contexts = {{false, 10}, {false, 32}, {true, 20}};
  if (needs.gles != 0 && needs.gles < 20) contexts.push_back({true, 10});
  if (needs.gl == 0 && needs.gles != 0) std::rotate(contexts.begin(), contexts.begin() + 2, contexts.end());
  return contexts;
}

/// The ES whose features this version of desktop GL has.
int es_within(int gl) { return gl >= 45 ? 32 : gl >= 43 ? 31 : gl >= 33 ? 30 : gl >= 20 ? 20 : 11; }

std::string reason_to_skip(const Requirements& lacking, const DriverOffer& offer) {
  Strings has;
  const auto compare = [&](const char* api, int wanted, int offered) {
    if (wanted != 0)
      has.push_back(offered == 0 ? fmt::format("no {}", api) : fmt::format("{} {}", api, version_text(offered)));
  };
  compare("OpenGL", lacking.gl, offer.gl);
  compare("OpenGL ES", lacking.gles, offer.gles);
  return fmt::format("the case requires {}, which {} lacks{}{}", lacking.text(), offer.driver.renderer,
                     has.empty() ? "" : ": it has ", join(has, " and "));
}

}  // namespace

void DriverOffer::add(const DriverSeen& context) {
  driver = context.driver;
  const bool is_es = contains(driver.api, " ES ");
  int major = 0;
  int minor = 0;
  std::sscanf(driver.api.c_str(), is_es ? "OpenGL ES %1d.%1d" : "OpenGL %1d.%1d", &major, &minor);
  int& best = is_es ? gles : gl;
  best = std::max(best, major * 10 + minor);
  extensions.insert(context.extensions.begin(), context.extensions.end());
}

Requirements DriverOffer::lacking(const Requirements& needs) const {
  Requirements lacked{needs.gl > gl ? needs.gl : 0, needs.gles > gles ? needs.gles : 0, needs.extensions};
  std::erase_if(lacked.extensions, [this](const std::string& name) { return extensions.contains(name); });
  return lacked;
}

DriverOffer ask_for_offer(const Driver& driver, const Requirements& needs, Seconds timeout, const fs::path& log) {
  DriverRun run(driver, log);
  const Deadline deadline(timeout);
  DriverOffer offer;
  const std::unique_ptr<Worker> worker = run.start_worker();
  worker->on_driver = [&, prove = worker->on_driver](const DriverSeen& seen) {
    prove(seen);
    offer.add(seen);
  };
  for (const ContextRequest& context : contexts_for(needs)) {
    try {
      worker->start({.task = Start::Task::identify, .context = context});
      worker->expect<Done>(deadline);
      worker->await_shutdown(deadline);
      // MobileGL and gl4es answer every request with desktop GL, and replay ES traces on that.
      if (context.es && !contains(offer.driver.api, " ES ")) offer.gles = std::max(offer.gles, es_within(offer.gl));
      if (offer.lacking(needs).empty()) break;
    } catch (const TaskFailed&) {
      // It has no context of this kind.
    }
  }
  if (offer.driver.api.empty()) fail("{} gives no context", driver.backend);
  return offer;
}

Replay replay_if_able(ReplayJob job, const Requirements& needs) {
  if (needs.empty()) return replay(job);
  DriverOffer first_context;
  job.on_driver = [&](const DriverSeen& seen) {
    first_context.add(seen);
    if (!first_context.lacking(needs).empty()) fail("the first context lacks what the case requires");
  };
  Replay result = replay(job);
  if (first_context.lacking(needs).empty()) return result;

  try {
    const DriverOffer offer = ask_for_offer(job.driver, needs, job.timeout, job.log);
    if (const Requirements lacking = offer.lacking(needs); !lacking.empty()) {
      return {.message = reason_to_skip(lacking, offer), .lacks_feature = true, .report = {.driver = offer.driver}};
    }
  } catch (const Error&) {
    // A driver that cannot be asked has not shown that it lacks anything, so its replay counts.
  }
  if (first_context.driver.api.empty()) return result;
  job.on_driver = nullptr;
  return replay(job);
}

}  // namespace retrace
