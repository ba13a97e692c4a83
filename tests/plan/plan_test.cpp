#include "plan/plan.hpp"

#include <gtest/gtest.h>

#include <random>
#include <regex>

#include "plan/patches.hpp"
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

TEST(Flow, ARenderThatOnlyMustRunIsUnseen) {
  Flow flow;
  const Cell seen = flow.add_cell();
  for (int render = 0; render < 2; ++render) {
    flow.must_run();
    flow.is_render();
    end_call(flow.replaces(seen));
  }
  const Flow::Root roots[] = {flow.reads(seen).take_root()};
  EXPECT_THAT(flow.solve(roots, 0).unseen, ElementsAre(0));
}

TEST(ShaderCost, LoopsMultiplyTheirBodiesAndTheFunctionsThatThoseCall) {
  const auto cost = [](const std::string& body) {
    return static_cast<double>(examine_shader("const int kTaps = 30; vec4 tap(); void main() {" + body +
                                              "} vec4 tap() { return texture(s, uv); }")
                                   .cost);
  };
  const double one_loop = cost("for (int i = 0; i < 100; ++i) c += tap();");
  EXPECT_NEAR(one_loop / cost("for (int i = 0; i < 10; ++i) { c += tap(); }"), 10, 1);
  EXPECT_NEAR(cost("for (int j = 0; j < kTaps; ++j) for (int i = 0; i < 100; ++i) c += tap();") / one_loop, 30, 3);
  EXPECT_NEAR(cost("for (int j = 0; j < 30; ++j) {} for (int i = 0; i < 100; ++i) c += tap();") / one_loop, 1, 0.1);
  EXPECT_NEAR(cost("float step = 0.05; for (float x = 0.0; x < 2.0 * 2.5; x += step) c += tap();") / one_loop, 1, 0.2);
  EXPECT_GT(one_loop, 3 * cost("for (int i = 0; i < 100; ++i) c += uv;"));
}

TEST(Flow, AFollowerRunsWithItsLeaderAndKeepsWhatItNeeds) {
  Flow flow;
  const Cell seen = flow.add_cell(), needed = flow.add_cell();
  end_call(flow.replaces(seen));
  end_call(flow.replaces(seen));
  end_call(flow.replaces(needed));
  flow.follows(0);
  end_call(flow);
  flow.follows(1);
  end_call(flow.needs(needed));
  EXPECT_THAT(verdicts_for(flow, seen), ElementsAre(leave_out, run, run, leave_out, run));
}

TEST(Flow, AWaitRunsForWorkThatNoOtherHasCovered) {
  Flow flow;
  const Cell seen = flow.add_cell();
  flow.costs(1);
  end_call(flow.replaces(seen));
  for (const Position fence : {0, 1, 2}) {
    flow.waits(0, fence, false);
    end_call(flow);
  }
  EXPECT_THAT(verdicts_for(flow, seen), ElementsAre(run, leave_out, run, leave_out));
}

TEST(ByteRanges, KeepExactlyTheWritesThatStillShow) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    Flow flow;
    const Cell whole = flow.add_cell();
    ByteRanges ranges;
    std::vector<int> last_writers(24, -1);
    for (int write = 0; write < 12; ++write) {
      const std::size_t offset = random() % 16, size = 1 + random() % 8;
      ranges.replace(flow, whole, offset, size);
      end_call(flow);
      std::fill_n(last_writers.begin() + offset, size, write);
    }
    const std::vector<Plan::Verdict> verdicts = verdicts_for(flow, whole);
    for (int write = 0; write < 12; ++write)
      ASSERT_EQ(verdicts[write] == run, std::ranges::count(last_writers, write) > 0) << round << " " << write;
  }
}

TEST(Patches, KeepExactlyTheWritesThatStillShow) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    Flow flow;
    const Cell whole = flow.add_cell();
    Patches patches(whole);
    std::map<std::pair<int, int>, int> last_writers;
    for (int write = 0; write < 20; ++write) {
      const auto pick = [&](int least) { return static_cast<std::int64_t>(least + random() % 3); };
      const Area area{pick(0), pick(0), pick(1), pick(1)};
      patches.replace(flow, area);
      end_call(flow);
      for (int x = 0; x < area.width; ++x)
        for (int y = 0; y < area.height; ++y) last_writers[{area.x + x, area.y + y}] = write;
    }
    std::vector<Plan::Verdict> expected(20, leave_out);
    for (const auto& [pixel, write] : last_writers) expected[write] = run;
    ASSERT_EQ(verdicts_for(flow, whole), expected) << round;
  }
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
  for (const char* value : {"p, 0.0, 1.0", "p, 0, 1.f", "p.xy, .5, 1.00", "p.x, p.y, -1., 1e0"})
    EXPECT_EQ(components(fmt::format("uv = p; gl_Position = vec4({});", value)), 2) << value;
  EXPECT_EQ(components("\n#define ONE 1.F\n#ifndef A\ngl_Position = vec4(p, ONE);\n#else\nreturn;\n#endif\n"), 3);
  for (const char* body :
       {"gl_Position = vec4(p, 0.0, 2.0);", "gl_Position = vec4(p, 1.5, 1.0);",
        "gl_Position = vec4(p, 0.0, 1.0) * vec4(2.0);", "if (a) return; gl_Position = vec4(p, 0.0, 1.0);",
        "\n#define F(a) if (a)\nF(b) gl_Position = vec4(p, 0.0, 1.0);",
        "\n#define p q\ngl_Position = vec4(p, 0.0, 1.0);", "if (a) gl_Position = vec4(p, 0.0, 1.0);",
        "if (a) { gl_Position = vec4(p, 0.0, 1.0); }", "gl_Position = vec4(p.yx, 0.0, 1.0);",
        "\n#if A\ngl_Position = vec4(p, 0.0, 1.0);\n#endif\n", "gl_Position = vec4(q, 0.0, 1.0);"})
    EXPECT_EQ(components(body), 0) << body;
}

TEST(ShaderFacts, FollowOnlyWhatThePreprocessorDoesOnEveryDriver) {
  const auto writes = [](const std::string& condition) {
    return examine_shader("#version 330\n#define A 2\n" + condition + "\nimageStore\n#endif").reach.writes_memory;
  };
  for (const char* dead : {"#ifdef B", "#if A > 2 || !defined(A)", "#if defined GL_X && 0", "#ifdef GL_ES",
                           "#if __VERSION__ < 330", "#if 1\n#elif GL_X", "#undef A\n#ifdef A"})
    EXPECT_FALSE(writes(dead)) << dead;
  for (const char* live : {"#ifdef GL_X", "#if A == 2", "#if A - 1", "#if 0\n#else", "#if GL_X\n#else", "#if (",
                           "#ifdef GL_X\n#define B\n#endif\n#ifdef B", "#ifdef GL_X\n#undef A\n#endif\n#ifndef A"})
    EXPECT_TRUE(writes(live)) << live;
  EXPECT_TRUE(examine_shader("#define F(a) S(a)\n#define S imageStore\nF(b)").reach.writes_memory);

  std::string bomb = "#define M0 a\n";
  for (int i = 1; i < 30; ++i) bomb += fmt::format("#define M{0} M{1} M{1} M{1}\n", i, i - 1);
  EXPECT_TRUE(examine_shader(bomb + "M29").reach.writes_memory);
}

TEST(ShaderFacts, FindTheLevelsThatASamplerNames) {
  const auto levels = [](const std::string& body) {
    const auto uses = examine_shader("uniform sampler2D s; uniform float lod; void main() {" + body + "}").samplers;
    return uses.value().at(0).levels;
  };
  EXPECT_THAT(levels("textureLod(s, f(a, b), lod); texelFetch(s, a, 2); textureSize(s, 5);").value(),
              ElementsAre("lod", 2.0));
  for (const char* body : {"texture(s, a);", "textureLod(s, a, lod + 1.0);", "f(s);", "textureLod(s, a, other);",
                           "float lod = 3.0; textureLod(s, a, lod);", "float b, lod; textureLod(s, a, lod);"})
    EXPECT_FALSE(levels(body)) << body;
  for (const char* source : {"uniform sampler2D s[2];", "layout(binding = 1) uniform sampler2D s;",
                             "struct S { sampler2D s; };", "uniform sampler2D s, t;"})
    EXPECT_FALSE(examine_shader(source).samplers) << source;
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
