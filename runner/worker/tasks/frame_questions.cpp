#include "tasks/frame_questions.hpp"

#include <algorithm>
#include <cstring>

#include "base/json.hpp"
#include "probe/answers.hpp"
#include "probe/views.hpp"

namespace retrace {
namespace {

/// The parameters of a URL.
class Parameters {
 public:
  explicit Parameters(std::map<std::string, std::string> values) : values_(std::move(values)) {}

  std::string text(const char* name, const std::string& otherwise = "") const {
    return values_.contains(name) ? values_.at(name) : otherwise;
  }
  int number(const char* name, const std::string& otherwise = "0") const {
    return whole_number(name, text(name, otherwise));
  }

  static int whole_number(const char* name, const std::string& text) {
    const auto number = parse_integer(text);
    if (!number || *number < 0 || *number > INT16_MAX * 1024) {
      throw BadRequest(fmt::format("`{}` must be a whole number of 0 or more, not '{}'", name, text));
    }
    return static_cast<int>(*number);
  }

 private:
  std::map<std::string, std::string> values_;
};

std::size_t render_index(const LiveFrame& frame, const char* name, const std::string& text) {
  const std::size_t index = Parameters::whole_number(name, text);
  if (index >= frame.renders().size()) {
    throw NotFound(fmt::format("there is no render {}: the frame has {}", index, frame.renders().size()));
  }
  return index;
}

ViewRequest view_request(const LiveFrame& frame, const FrameRender& render, const Parameters& parameters) {
  const Strings views = {"drawn", "only", "highlight", "overdraw"};
  const auto view = std::find(views.begin(), views.end(), parameters.text("view", "drawn"));
  if (view == views.end()) throw BadRequest(fmt::format("`view` is one of {}", join(views, ", ")));
  ViewRequest request{.view = static_cast<ViewRequest::View>(view - views.begin()),
                      .attachment = parameters.text("attachment"),
                      .stretch = parameters.number("stretch") != 0};
  const std::string usual = fmt::format("{}{}", *view == "overdraw" ? "0-" : "", render.index);
  for (const std::string& part : split(parameters.text("selected", usual), ',')) {
    const Strings ends = split(part, '-');
    const std::size_t last = render_index(frame, "selected", ends.back());
    for (std::size_t index = render_index(frame, "selected", ends[0]); index <= last; ++index)
      request.selected.insert(index);
  }
  return request;
}

void keep_last_channel(Pixels& pixels) {
  const std::size_t count = static_cast<std::size_t>(pixels.width) * pixels.height;
  const std::size_t size = pixels.data.size() / count / pixels.channels;
  for (std::size_t i = 0; i < count; ++i)
    std::memmove(&pixels.data[i * size], &pixels.data[((i + 1) * pixels.channels - 1) * size], size);
  pixels.data.resize(count * size);
  pixels.channels = 1;
}

/// Runs the renders that the newest experiment names, and tells what the server must add to it.
Json try_experiment(LiveFrame& frame, Experiments experiments) {
  Experiment& newest = experiments.back();
  const FrameRender& first = frame.renders()[*newest.renders.begin()];
  Json found = Json::object();
  const auto find = [&](const Json& list, const char* key, const std::string& wanted, const char* what) {
    const auto entry = std::find_if(list.begin(), list.end(), [&](const Json& item) { return item[key] == wanted; });
    if (entry == list.end()) throw BadRequest(fmt::format("render {} has no {} '{}'", first.index, what, wanted));
    return *entry;
  };
  const auto ask = [&](const std::function<Json()>& answer) {
    return Json::parse(frame.remember("first render", [&] { return json_text(answer(), -1); }));
  };
  if (newest.kind == Experiment::Kind::shader) {
    newest.program = find(ask([&] { return shaders_answer(frame, {first}, {}); })["shaders"], "stage",
                          stage_name(newest.stage), "stage")["program"];
    found["program"] = newest.program;
  }
  if (newest.kind == Experiment::Kind::uniform)
    find(ask([&] { return state_answer(frame, {first}, experiments); })["uniforms"], "name", newest.name, "uniform");
  frame.run(*newest.renders.rbegin(), experiments,
            [](const FrameRender&, const std::function<void()>& draw) { draw(); });
  return found;
}

}  // namespace

Json answer_question(LiveFrame& frame, const Question& question, Image& image) {
  const std::string& what = question.what;
  const Parameters parameters(question.parameters);
  Experiments experiments;
  for (const Json& entry :
       parameters.number("experiments", "1") != 0 ? Json::parse(question.experiments) : Json::array()) {
    experiments.push_back(parse_experiment(entry, frame.renders().size()));
  }
  if (what == "renders") return renders_answer(frame);
  if (what == "metrics") return metrics_answer(frame, experiments);
  if (what == "try") return try_experiment(frame, experiments);

  const FrameRender& render = frame.renders()[render_index(frame, "render", question.render)];
  const DrawChoice draw{render, parameters.number("draw")};
  if (what == "calls") return calls_answer(frame, render);
  if (what == "shaders") return shaders_answer(frame, draw, experiments);
  if (what == "ir") return ir_answer(frame, render, experiments);
  if (what == "state") return state_answer(frame, draw, experiments);
  if (what == "pixel") {
    return pixel_answer(frame, render, parameters.text("attachment"), parameters.number("x", ""),
                        parameters.number("y", ""), experiments);
  }
  if (what == "texture") {
    const TextureRequest request{parameters.number("unit"), parameters.text("target"), parameters.number("level"),
                                 parameters.number("layer")};
    Pixels pixels = texture_pixels(frame, draw, request, experiments);
    if (parameters.number("alpha") != 0) keep_last_channel(pixels);
    image = parameters.number("stretch") != 0 ? stretched(pixels) : pixels.to_image();
  } else {
    image = view_after(frame, render, view_request(frame, render, parameters), experiments);
  }
  return {};
}

}  // namespace retrace
