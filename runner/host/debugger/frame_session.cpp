#include "debugger/frame_session.hpp"

#include <condition_variable>
#include <mutex>

#include "base/json.hpp"
#include "debugger/full_replay_check.hpp"

namespace retrace {
namespace {

Environment printing_ir(const Environment& settings) {
  const Environment mesa = {{"ST_DEBUG", "nir"}, {"ZINK_DEBUG", "spirv"}};
  Environment environment = settings.empty() ? mesa : settings;
  environment["MESA_SHADER_CACHE_DISABLE"] = "true";
  return environment;
}

}  // namespace

struct FrameSession::State {
  // Whoever has the Turn may use these.
  std::unique_ptr<FrameWorker> frame;
  std::optional<FullReplayCheck> check;
  std::string check_state;  ///< Empty for a frame that was replayed in full from the start.
  std::string check_note;
  std::optional<std::size_t> first_frame;
  Json experiments = Json::array();
  std::uint64_t next_experiment = 1;
  std::int64_t revision = 0;
  std::optional<Refusal> last_loss;  ///< In opening a frame.

  std::mutex line;  ///< Held briefly. It guards the next block.
  std::condition_variable line_moved;
  bool is_taken = false;
  std::map<std::string, std::uint64_t> newest_of_topic;
  std::string topic_in_hand;  ///< Set only while `frame` is answering.
};

/// Waits until no other question is being answered, or gives up when a newer one of its topic comes.
class FrameSession::Turn {
 public:
  Turn(State& state, Revision known, std::string topic = "") : state_(state), topic_(std::move(topic)) {
    std::unique_lock lock(state.line);
    if (!topic_.empty()) {
      ticket_ = ++state.newest_of_topic[topic_];
      if (state.topic_in_hand == topic_) state.frame->worker().send(Cancel());
      state.line_moved.notify_all();
    }
    state.line_moved.wait(lock, [&] { return !state.is_taken || is_overtaken(); });
    give_up_if_overtaken();
    if (known && known != state.revision)
      throw Refusal("stale", "another tab or script has changed the frame or the experiments");
    state.is_taken = true;
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    const std::lock_guard lock(state_.line);
    state_.is_taken = false;
    state_.line_moved.notify_all();
  }

  /// Asks the frame, unless a newer question has come.
  Answer ask(const Question& question) {
    const std::shared_ptr<void> done(nullptr, [this](void*) {
      const std::lock_guard lock(state_.line);
      state_.topic_in_hand.clear();
    });
    return state_.frame->ask(question, [this](Worker& worker, const Question& asked) {
      const std::lock_guard lock(state_.line);
      give_up_if_overtaken();
      worker.send(asked);
      state_.topic_in_hand = topic_;
    });
  }

 private:
  bool is_overtaken() const { return !topic_.empty() && state_.newest_of_topic[topic_] != ticket_; }
  void give_up_if_overtaken() const {
    if (is_overtaken()) throw Refusal("cancelled", "a newer question took its place");
  }

  State& state_;
  std::string topic_;
  std::uint64_t ticket_ = 0;
};

FrameSession::FrameSession(FrameSettings settings)
    : settings_(std::move(settings)), run_(settings_.driver), state_(std::make_unique<State>()) {}

FrameSession::~FrameSession() = default;

void FrameSession::open(const FrameChoice& choice) {
  auto frame = std::make_unique<FrameWorker>(run_.start_worker(), settings_.task, FrameTask{choice}, settings_.timeout);
  try {
    frame->open();
  } catch (const Refusal& refusal) {
    if (refusal.lost_in()) state_->last_loss = refusal;
    throw;
  }
  run_.prove_mode();
  const FrameOpened& opened = frame->opened();
  state_->check.reset();
  state_->check_state = opened.facts.fast_forwarded ? "running" : "";
  state_->check_note.clear();
  if (opened.facts.fast_forwarded) {
    ReplayTask in_full = settings_.task;
    in_full.fast_forward = false;
    auto worker = run_.start_unproven_worker();
    state_->check.emplace(
        std::make_unique<FrameWorker>(std::move(worker), in_full, FrameTask{choice}, settings_.timeout), opened);
  }
  if (!choice.is_crash && choice.call == settings_.choice.call && choice.frame == settings_.choice.frame)
    state_->first_frame = opened.facts.frame;
  state_->frame = std::move(frame);
}

void FrameSession::take_check_result() {
  std::optional<FullReplayCheck::Outcome> outcome = state_->check ? state_->check->take_outcome() : std::nullopt;
  if (!outcome) return;
  state_->check.reset();
  state_->check_state = outcome->state;
  state_->check_note = outcome->note;
  if (outcome->replacement) state_->frame = std::move(outcome->replacement);
}

Answer FrameSession::ask_in_turn(Turn& turn, const Question& question) {
  if (!state_->frame) open(settings_.choice);
  take_check_result();
  if (question.what != "ir") return turn.ask(question);
  // Printing slows every compile, so it gets a worker of its own.
  ReplayTask task = settings_.task;
  task.fast_forward = state_->frame->opened().facts.fast_forwarded;
  auto worker = run_.start_unproven_worker(printing_ir(settings_.ir_environment));
  return FrameWorker(std::move(worker), task, FrameTask{state_->frame->choice(), true}, settings_.timeout)
      .ask(question);
}

const Row* FrameSession::target_in_turn() const {
  if (settings_.targets.empty()) return nullptr;
  const Row* found = &settings_.targets.back();
  if (!state_->frame) return found;
  const FrameFacts& facts = state_->frame->opened().facts;
  for (const Row& target : settings_.targets) {
    const std::optional<CallNumber> call = target.spec.target_call;
    if (call && call == state_->frame->choice().call) return &target;
    if (call >= facts.first_call && call <= facts.last_call) found = &target;
  }
  return found;
}

const Row* FrameSession::target(Revision known) {
  const Turn turn(*state_, known);
  return target_in_turn();
}

std::string FrameSession::description() {
  take_check_result();
  const FrameOpened& opened = state_->frame->opened();
  Json json = {{"trace", settings_.trace_name}, {"backend", settings_.driver.backend}, {"lane", settings_.driver.lane}};
  json.update(Json(opened.facts));
  json.update({{"reruns", opened.fallback.empty() ? "in place" : "fresh"},
               {"rerun_note", opened.fallback},
               {"full_replay_check", state_->check_state.empty() ? Json() : Json(state_->check_state)},
               {"full_replay_note", state_->check_note},
               {"revision", state_->revision},
               {"crash", nullptr},
               {"case", nullptr}});
  if (const FrameChoice& choice = state_->frame->choice(); choice.is_crash) {
    const std::optional<Refusal>& loss = state_->last_loss;
    const bool is_known = loss && loss->lost_in() == choice.call;
    json["crash"] = {
        {"call", choice.call}, {"kind", is_known ? loss->kind() : "crash"}, {"message", is_known ? loss->what() : ""}};
  }
  if (const Row* target = target_in_turn()) {
    const Expectation& expected = target->expected;
    json["case"] = {{"name", target->case_name},
                    {"call", target->spec.target_call},
                    {"targets", Json::array()},
                    {"has_golden", fs::exists(expected.golden)},
                    {"gate", {{"crop", expected.gate.crop}, {"ignore", expected.gate.ignore}}}};
    for (const Row& each : settings_.targets) json["case"]["targets"].push_back(each.spec.target_call);
  }
  return json_text(json, -1);
}

std::string FrameSession::describe(Revision known) {
  const Turn turn(*state_, known);
  if (!state_->frame) open(settings_.choice);
  return description();
}

std::string FrameSession::move_to(const FrameChoice& choice, Revision known) {
  const Turn turn(*state_, known);
  // Coming back to the frame that was first asked for also brings back its call.
  open(choice.frame && choice.frame == state_->first_frame ? settings_.choice : choice);
  state_->experiments = Json::array();
  ++state_->revision;
  return description();
}

std::string FrameSession::experiments_in_turn() const { return json_text({{"experiments", state_->experiments}}, -1); }

std::string FrameSession::experiments(Revision known) {
  const Turn turn(*state_, known);
  return experiments_in_turn();
}

std::string FrameSession::add_experiment(const std::string& body, Revision known) {
  constexpr int kDeepest = 4;
  Json experiment = Json::parse(
      body, [](int depth, Json::parse_event_t, Json&) { return depth < kDeepest; }, false);
  if (!experiment.is_object()) throw Refusal("bad_request", "the body must be a JSON object");
  experiment.erase("program");
  Turn turn(*state_, known);
  Json tried = state_->experiments;
  tried.push_back(experiment);
  experiment.update(Json::parse(ask_in_turn(turn, {.what = "try", .experiments = json_text(tried, -1)}).json));
  experiment["id"] = state_->next_experiment++;
  state_->experiments.push_back(std::move(experiment));
  ++state_->revision;
  return experiments_in_turn();
}

std::string FrameSession::remove_experiments(std::optional<std::uint64_t> id,
                                             const std::optional<std::set<std::size_t>>& renders, Revision known) {
  const Turn turn(*state_, known);
  auto& list = state_->experiments.get_ref<Json::array_t&>();
  const auto is_meant = [&](const Json& experiment) { return !id || experiment["id"] == *id; };
  if (id && std::ranges::none_of(list, is_meant))
    throw Refusal("not_found", fmt::format("there is no experiment {}", *id));
  for (Json& experiment : list) {
    if (!is_meant(experiment)) continue;
    std::erase_if(experiment["renders"].get_ref<Json::array_t&>(),
                  [&](const Json& render) { return !renders || renders->contains(render.get<std::size_t>()); });
  }
  std::erase_if(list, [](const Json& experiment) { return experiment["renders"].empty(); });
  ++state_->revision;
  return experiments_in_turn();
}

Answer FrameSession::ask(Question question, Revision known) {
  const auto topic = question.parameters.find("topic");
  Turn turn(*state_, known, topic == question.parameters.end() ? "" : topic->second);
  question.experiments = json_text(state_->experiments, -1);
  return ask_in_turn(turn, question);
}

}  // namespace retrace
