#include "plan/plan.hpp"

#include <gtest/gtest.h>

#include <regex>

#include "plan/rule.hpp"
#include "plan/shader_facts.hpp"
#include "support/corpus.hpp"

namespace retrace::plan {
namespace {

using enum Plan::Verdict;
using testing::ElementsAre;

void end_call(Flow& flow) {
  flow.count_call();
  flow.end_unit();
}

std::vector<Plan::Verdict> verdicts_for(Flow& flow, Cell seen) {
  const Flow::Root roots[] = {flow.reads(seen).take_root()};
  return flow.solve(roots, 0).verdicts;
}

TEST(Flow, APartHidesOnlyItself) {
  Flow flow;
  const Cell whole = flow.add_cell();
  end_call(flow.changes(whole));
  end_call(flow.replaces(whole));
  end_call(flow.replaces_part(whole, {1}));
  end_call(flow.replaces_part(whole, {2}));
  end_call(flow.replaces_part(whole, {1}));
  EXPECT_THAT(verdicts_for(flow, whole), ElementsAre(leave_out, run, leave_out, run, run));
}

TEST(Flow, ADeadStepOfAUnitThatRunsKeepsWhatItNeedsAndNotWhatItReads) {
  Flow flow;
  const Cell needed = flow.add_cell(), read = flow.add_cell(), unseen = flow.add_cell(), seen = flow.add_cell();
  end_call(flow.replaces(needed));
  end_call(flow.replaces(read));
  flow.needs(needed).reads(read).changes(unseen).end_step();
  flow.rely();
  end_call(flow.replaces(seen));
  EXPECT_THAT(verdicts_for(flow, seen), ElementsAre(run, leave_out, rely_on));
}

TEST(Flow, IsFullBeforeItOutgrowsItsMemory) {
  Flow flow;
  const Cell whole = flow.add_cell();
  for (std::uint64_t key = 0; key < 600'000; ++key) end_call(flow.replaces_part(whole, {1, key}));
  EXPECT_FALSE(flow.is_full());
  for (int i = 0; i < 300'000; ++i) flow.add_cell();
  EXPECT_TRUE(flow.is_full());
}

TEST(Rules, CoverTheCoreOfGl) {
  const std::regex known_gaps("gl(Accum.?|.*(ColorTable|ColorSubTable|Convolution|Histogram|Minmax|Separable).*)");
  Strings missing;
  for (const Function& function : all_functions()) {
    const bool is_core = contains(function.providers, "GL_VERSION_") || contains(function.providers, "GL_ES_VERSION_");
    if (is_core && rule_of(function.name).rule == nullptr && !std::regex_match(function.name, known_gaps))
      missing.emplace_back(function.name);
  }
  EXPECT_EQ(join(missing, " "), "");
}

TEST(ShaderFacts, FindWhatAShaderMayWrite) {
  for (const char* source :
       {"buffer B { int a; };", "void main() { imageAtomicAdd(i, p, 1); }", "#define S(a) image##a",
        "#define readonly\nreadonly buffer B { int a; };", "// \\\nimageStore", "image\\\nStore"})
    EXPECT_TRUE(examine_shader(source).reach.writes_memory) << source;
  for (const char* source : {"/* buffer */ // imageStore", "readonly buffer B { int a; };", "", "/*", "#"})
    EXPECT_FALSE(examine_shader(source).reach.writes_memory) << source;
}

TEST(ShaderFacts, FindTheUnitsThatLayoutsName) {
  const auto names = [](const char* source, int unit) { return examine_shader(source).reach.bound_units.has(unit); };
  EXPECT_TRUE(names("layout(binding = 2) uniform sampler2D a;", 2));
  EXPECT_FALSE(names("layout(binding = 2) uniform sampler2D a;", 3));
  EXPECT_TRUE(names("layout(binding = 2) uniform sampler2D a[2];", 3));
  EXPECT_TRUE(names("layout(binding = 2 + 1) uniform sampler2D a;", 3));
  EXPECT_TRUE(names("layout(binding = 010) uniform sampler2D a;", 8));
}

TEST(ShaderFacts, TrustOnlyAPositionThatIsPassedThrough) {
  const auto components = [](const std::string& body) {
    return examine_shader("attribute vec2 p;\nvoid main() {" + body + "}")
        .position.value_or(PlainPosition{})
        .components;
  };
  EXPECT_EQ(components("uv = p; gl_Position = vec4(p, 0.0, 1.0);"), 2);
  for (const char* body : {"gl_Position = vec4(p, 0.0, 2.0);", "if (a) gl_Position = vec4(p, 0.0, 1.0);",
                           "if (a) { gl_Position = vec4(p, 0.0, 1.0); }", "gl_Position = vec4(p.yx, 0.0, 1.0);",
                           "\n#if A\ngl_Position = vec4(p, 0.0, 1.0);\n#endif\n", "gl_Position = vec4(q, 0.0, 1.0);"})
    EXPECT_EQ(components(body), 0) << body;
}

TEST(Plan, AWholeFrameRunsWhole) {
  SKIP_WITHOUT_CORPUS();
  const fs::path trace = corpus_folder() / "traces/glmark2-es2_shadow.trace";
  const Outline outline = outline_whole(trace, {}, {});
  const std::vector<CallNumber>& ends = outline.frame_ends;
  const Plan plan = make_plan({.trace = trace, .outline = outline, .targets = {ends[20]}, .whole_frame = true});
  for (CallNumber call = ends[19] + 1; call <= ends[20]; ++call) EXPECT_EQ(plan.verdict(call), run) << call;
  EXPECT_NE(plan.verdict(ends[19]), leave_out);
  EXPECT_EQ(plan.verdict(ends[10]), leave_out);
}

TEST(Plan, IsMadeWhereItCannotBeCached) {
  SKIP_WITHOUT_CORPUS();
  const PlanRequest request{.trace = corpus_folder() / "traces/mesa_es2tri.trace", .targets = {20}};
  EXPECT_EQ(cached_plan(request, request.trace / "plans").verdicts, make_plan(request).verdicts);
}

}  // namespace
}  // namespace retrace::plan
