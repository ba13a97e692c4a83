#include "debugger/frame_session.hpp"

#include <condition_variable>
#include <mutex>

#include "base/json.hpp"

namespace retrace {
namespace {

/// Waits for the worker's answer to what it was last sent.
Json await_answer(WorkerProcess& worker, Seconds timeout, Image& image) {
  Json packet;
  worker.receive(packet, image, Deadline(timeout));
  if (packet.at("type") != "answer") throw Refusal(packet.value("kind", "failed"), packet.value("message", ""));
  return packet;
}

Refusal refusal_for(const DriverLost& lost) {
  return {lost.outcome() == Replay::Outcome::timeout ? "timeout" : "crash", lost.what()};
}

Json packet_for(const Question& question, const Json& experiments) {
  return {{"type", "question"},
          {"what", question.what},
          {"render", question.render},
          {"parameters", question.parameters},
          {"experiments", experiments}};
}

Environment printing_ir(Environment environment, const Environment& settings) {
  const Environment mesa = {{"ST_DEBUG", "nir"}, {"ZINK_DEBUG", "spirv"}};
  for (const auto& [name, value] : settings.empty() ? mesa : settings) environment[name] = value;
  environment["MESA_SHADER_CACHE_DISABLE"] = "true";
  return environment;
}

}  // namespace

struct FrameSession::State {
  // Whoever has the Turn may use these.
  std::unique_ptr<WorkerProcess> worker;
  FrameChoice choice;
  Json facts;
  std::string fallback;
  Json first_frame;
  Json experiments = Json::array();
  std::uint64_t next_experiment = 1;

  std::mutex line;  ///< Held briefly. It guards the next block, and sending to `worker`.
  std::condition_variable line_moved;
  bool is_taken = false;
  std::map<std::string, std::uint64_t> newest_of_topic;
  std::string topic_in_hand;  ///< Set only while `worker` is answering.
};

/// Waits until no other question is being answered, or gives up when a newer one of its topic comes.
class FrameSession::Turn {
 public:
  explicit Turn(State& state, std::string topic = "") : state_(state), topic_(std::move(topic)) {
    std::unique_lock lock(state.line);
    if (!topic_.empty()) {
      ticket_ = ++state.newest_of_topic[topic_];
      if (state.topic_in_hand == topic_) state.worker->send({{"type", "cancel"}});
      state.line_moved.notify_all();
    }
    state.line_moved.wait(lock, [&] { return !state.is_taken || is_stale(); });
    give_up_if_stale();
    state.is_taken = true;
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    const std::lock_guard lock(state_.line);
    state_.is_taken = false;
    state_.line_moved.notify_all();
  }

  /// Sends a question to the running worker, unless a newer one has come, and waits for the answer.
  Json exchange(const Json& packet, Seconds timeout, Image& image) {
    {
      const std::lock_guard lock(state_.line);
      give_up_if_stale();
      state_.worker->send(packet);
      state_.topic_in_hand = topic_;
    }
    try {
      const std::shared_ptr<void> done(nullptr, [this](void*) {
        const std::lock_guard lock(state_.line);
        state_.topic_in_hand.clear();
      });
      Json answer = await_answer(*state_.worker, timeout, image);
      state_.fallback = answer.at("fallback");
      return answer.at("answer");
    } catch (const DriverLost& lost) {
      state_.worker.reset();
      throw refusal_for(lost);
    }
  }

 private:
  bool is_stale() const { return !topic_.empty() && state_.newest_of_topic[topic_] != ticket_; }
  void give_up_if_stale() const {
    if (is_stale()) throw Refusal("cancelled", "a newer question took its place");
  }

  State& state_;
  std::string topic_;
  std::uint64_t ticket_ = 0;
};

FrameSession::FrameSession(FrameSubject subject)
    : subject_(std::move(subject)), run_(subject_.driver), state_(std::make_unique<State>()) {
  state_->choice = subject_.choice;
}

FrameSession::~FrameSession() = default;

std::unique_ptr<WorkerProcess> FrameSession::start_worker(const Environment& environment, const FrameChoice& choice,
                                                          Json& opened, const fs::path& folder) {
  try {
    auto worker = std::make_unique<WorkerProcess>(environment, run_.log());
    worker->send({{"task", "frame"},
                  {"libraries", run_.libraries()},
                  {"replay", subject_.task},
                  {"frame", choice},
                  {"folder", folder.string()}});
    Image none;
    opened = await_answer(*worker, subject_.timeout, none);
    run_.prove_renderer(opened["answer"]["driver"]["renderer"]);
    return worker;
  } catch (const DriverLost& lost) {
    throw refusal_for(lost);
  }
}

void FrameSession::open(const FrameChoice& choice) {
  Json opened;
  state_->worker = start_worker(run_.environment(), choice, opened);
  state_->choice = choice;
  state_->facts = opened.at("answer");
  state_->fallback = opened.at("fallback");
  if (choice.call == subject_.choice.call && choice.frame == subject_.choice.frame)
    state_->first_frame = state_->facts["frame"];
}

std::string FrameSession::description() const {
  Json json = {{"trace", subject_.trace_name}, {"backend", subject_.driver.backend}, {"lane", subject_.driver.lane}};
  json.update(state_->facts);
  json.update({{"reruns", state_->fallback.empty() ? "in place" : "fresh"},
               {"rerun_note", state_->fallback},
               {"case", nullptr}});
  if (const auto& of_case = subject_.of_case) {
    json["case"] = {{"name", of_case->name},
                    {"call", of_case->call},
                    {"has_golden", fs::exists(of_case->expected.golden)},
                    {"gate", {{"crop", of_case->expected.gate.crop}, {"ignore", of_case->expected.gate.ignore}}}};
  }
  return json_text(json, -1);
}

std::string FrameSession::describe() {
  const Turn turn(*state_);
  if (state_->facts.is_null()) open(state_->choice);
  return description();
}

std::string FrameSession::move_to(const FrameChoice& choice) {
  const Turn turn(*state_);
  // Coming back to the frame that was first asked for also brings back its call.
  open(choice.frame && *choice.frame == state_->first_frame ? subject_.choice : choice);
  state_->experiments = Json::array();
  return description();
}

std::string FrameSession::experiments() {
  const Turn turn(*state_);
  return json_text({{"experiments", state_->experiments}}, -1);
}

std::string FrameSession::add_experiment(const std::string& body) {
  constexpr int kDeepest = 4;
  Json experiment = Json::parse(
      body, [](int depth, Json::parse_event_t, Json&) { return depth < kDeepest; }, false);
  if (!experiment.is_object()) throw Refusal("bad_request", "the body must be a JSON object");
  experiment.erase("program");
  {
    Turn turn(*state_);
    if (!state_->worker) open(state_->choice);
    Json tried = state_->experiments;
    tried.push_back(experiment);
    Image none;
    experiment.update(turn.exchange(packet_for({"try"}, tried), subject_.timeout, none));
    experiment["id"] = state_->next_experiment++;
    state_->experiments.push_back(std::move(experiment));
  }
  return experiments();
}

std::string FrameSession::remove_experiments(std::optional<std::uint64_t> id) {
  {
    const Turn turn(*state_);
    auto& list = state_->experiments.get_ref<Json::array_t&>();
    const auto removed = std::erase_if(list, [&](const Json& experiment) { return !id || experiment["id"] == *id; });
    if (id && removed == 0) throw Refusal("not_found", fmt::format("there is no experiment {}", *id));
  }
  return experiments();
}

Answer FrameSession::ask(const Question& question) {
  const auto topic = question.parameters.find("topic");
  Turn turn(*state_, topic == question.parameters.end() ? "" : topic->second);
  const Json packet = packet_for(question, state_->experiments);
  Answer answer;
  Json json;
  if (question.what == "ir") {
    // Printing slows every compile, so it gets a worker of its own.
    const TemporaryFolder folder;
    const auto worker =
        start_worker(printing_ir(run_.environment(), subject_.ir_environment), state_->choice, json, folder.path());
    worker->send(packet);
    try {
      json = Json(await_answer(*worker, subject_.timeout, answer.image).at("answer"));
    } catch (const DriverLost& lost) {
      throw refusal_for(lost);
    }
  } else {
    if (!state_->worker) open(state_->choice);
    json = turn.exchange(packet, subject_.timeout, answer.image);
  }
  if (!json.is_null()) answer.json = json_text(json, -1);
  answer.from_fresh_replay = !state_->fallback.empty();
  return answer;
}

}  // namespace retrace
