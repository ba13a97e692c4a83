#include <algorithm>
#include <chrono>

#include "base/json.hpp"
#include "gl/readback.hpp"
#include "probe/answers.hpp"
#include "probe/queries.hpp"

namespace retrace {
namespace {

using Measured = std::optional<std::uint64_t>;
using Drawing = std::function<void()>;

struct RenderMetric {
  const char* name;
  const char* title;
  const char* unit;
  GLenum target;
  const char* providers;
  const char* method;
  const char* fallback_method;  ///< Null where nothing stands in for the query.
  Measured (*fallback)(LiveFrame&, const FrameRender&, const Drawing&);
};

Measured time_on_the_clock(LiveFrame& frame, const FrameRender&, const Drawing& draw) {
  const auto start = std::chrono::steady_clock::now();
  draw();
  wait_for_drawing(frame.windows());
  return std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
}

Measured pixels_changed(LiveFrame& frame, const FrameRender& render, const Drawing& draw) {
  const auto read = [&] {
    return render.visible.empty() ? Pixels() : read_target(frame.windows(), frame.target_named(""));
  };
  const Pixels before = read();
  draw();
  const Pixels after = read();
  if (after.data.empty() || before.data.size() != after.data.size()) return std::nullopt;
  const std::size_t size = after.data.size() / after.width / after.height;
  std::uint64_t changed = 0;
  for (std::size_t i = 0; i < after.data.size(); i += size) {
    changed += std::equal(&before.data[i], &before.data[i] + size, &after.data[i]) ? 0 : 1;
  }
  return changed;
}

Measured primitives_asked_for(LiveFrame& frame, const FrameRender& render, const Drawing& draw) {
  draw();
  if (render.kind != Render::draw) return 0;
  const Call& call = frame.calls()[render.first];
  const Function& function = *find_function(call.name());
  const auto argument = [&](const char* name) -> const Value& { return call[function.index_of(name)]; };
  if (argument("count").is_null() || argument("count").has_items()) return std::nullopt;
  const std::int64_t count = argument("count").integer();
  const std::int64_t mode = argument("mode").integer();
  const std::int64_t per_instance = mode == GL_TRIANGLES                                   ? count / 3
                                    : mode == GL_TRIANGLE_STRIP || mode == GL_TRIANGLE_FAN ? count - 2
                                    : mode == GL_LINES                                     ? count / 2
                                    : mode == GL_LINE_STRIP                                ? count - 1
                                                                                           : count;
  const std::int64_t instances =
      std::max({argument("instancecount").integer(), argument("primcount").integer(), std::int64_t{1}});
  return std::max<std::int64_t>(per_instance, 0) * instances;
}

constexpr const char* kStatistics = "GL_VERSION_4_6 GL_ARB_pipeline_statistics_query";
constexpr RenderMetric kMetrics[] = {
    {"time", "GPU time", "ns", GL_TIME_ELAPSED, kTimerProviders, "timer query",
     "the clock, from one glFinish to the next", time_on_the_clock},
    {"samples", "Samples", "", GL_SAMPLES_PASSED, "GL_VERSION_1_5", "occlusion query", "pixels that changed",
     pixels_changed},
    {"primitives", "Primitives", "", GL_PRIMITIVES_GENERATED, "GL_VERSION_3_0 GL_ES_VERSION_3_2", "primitives query",
     "counted from the call's arguments", primitives_asked_for},
    {"vertex_invocations", "Vertex shader runs", "", GL_VERTEX_SHADER_INVOCATIONS, kStatistics, "statistics query"},
    {"fragment_invocations", "Fragment shader runs", "", GL_FRAGMENT_SHADER_INVOCATIONS, kStatistics,
     "statistics query"},
};

Measured ask_query(const Features& features, GLenum target, const Drawing& draw) {
  GLuint query = 0;
  glGenQueries(1, &query);
  Restorer restorer;
  restorer.at_end([=] { glDeleteQueries(1, &query); });
  // llvmpipe's elapsed time is that of a single tile, while its timestamps are right.
  if (target == GL_TIME_ELAPSED && contains(features.renderer, "llvmpipe")) {
    const auto timestamp = [&] {
      glQueryCounter(query, GL_TIMESTAMP);
      return query_result(features, query, target);
    };
    const std::uint64_t start = timestamp();
    draw();
    return std::max(timestamp(), start) - start;
  }
  take_gl_errors();
  glBeginQuery(target, query);
  const bool began = !take_gl_errors();  // The application's own query may be running.
  draw();
  if (!began) return std::nullopt;
  glEndQuery(target);
  return query_result(features, query, target);
}

/// Null where the driver cannot measure it.
Json measure(LiveFrame& frame, const RenderMetric& metric, const Experiments& experiments) {
  std::vector<Measured> values(frame.renders().size());
  bool fell_back = false;
  frame.run(values.size() - 1, experiments, [&](const FrameRender& render, const Drawing& draw) {
    if (render.crashes) return;
    const Features& features = frame.context().features;
    const bool has_query = features.offers_any(metric.providers);
    fell_back |= !has_query;
    if (!has_query && metric.fallback == nullptr) return;
    wait_for_drawing(frame.windows());
    values[render.index] = has_query ? ask_query(features, metric.target, draw) : metric.fallback(frame, render, draw);
  });
  if (fell_back && metric.fallback == nullptr) return {};
  return {{"name", metric.name},   {"title", metric.title},
          {"unit", metric.unit},   {"method", fell_back ? metric.fallback_method : metric.method},
          {"fallback", fell_back}, {"values", values}};
}

Json measure_once(LiveFrame& frame, const std::string& key, const RenderMetric& metric,
                  const Experiments& experiments) {
  return Json::parse(frame.remember(key, [&] { return json_text(measure(frame, metric, experiments), -1); }));
}

Json medians_of(const Json& runs) {
  Json medians = runs[0];
  for (std::size_t render = 0; render < medians.size(); ++render) {
    std::vector<std::uint64_t> values;
    for (const Json& run : runs) {
      if (!run[render].is_null()) values.push_back(run[render]);
    }
    std::ranges::sort(values);
    medians[render] = values.empty() ? Json() : Json(values[values.size() / 2]);
  }
  return medians;
}

/// Times scatter, and drift with the machine's load. So the runs with and without the experiments take turns.
Json measure_time(LiveFrame& frame, const RenderMetric& metric, const Experiments& experiments) {
  constexpr int kFewestRounds = 5;
  constexpr int kMostRounds = 9;
  constexpr std::uint64_t kBudgetInNanoseconds = 2'000'000'000;
  Json time = measure_once(frame, "time of the warm-up", metric, experiments);  // It pays for compiling shaders.
  std::uint64_t spent = 0;
  for (int round = 0; round < kFewestRounds || (round < kMostRounds && spent < kBudgetInNanoseconds); ++round) {
    const auto run = [&](const char* list, const Experiments& in_force) {
      time[list].push_back(measure_once(frame, fmt::format("{} {}", list, round), metric, in_force).at("values"));
      for (const Json& value : time[list].back()) spent += value.is_null() ? 0 : value.get<std::uint64_t>();
    };
    run("runs", experiments);
    if (!experiments.empty()) run("runs_without_experiments", {});
  }
  time["values"] = medians_of(time["runs"]);
  if (!experiments.empty()) time["values_without_experiments"] = medians_of(time["runs_without_experiments"]);
  return time;
}

}  // namespace

Json metrics_answer(LiveFrame& frame, const Experiments& experiments) {
  Json metrics = Json::array();
  // One run a metric, so that no measurement pays for another.
  for (const RenderMetric& metric : kMetrics) {
    if (frame.renders().empty()) break;
    Json measured = metric.target == GL_TIME_ELAPSED ? measure_time(frame, metric, experiments)
                                                     : measure_once(frame, metric.name, metric, experiments);
    if (!measured.is_null()) metrics.push_back(std::move(measured));
  }
  return {{"metrics", std::move(metrics)}};
}

}  // namespace retrace
