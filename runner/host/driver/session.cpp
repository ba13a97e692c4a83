#include "driver/session.hpp"

#include "driver/driver_run.hpp"

namespace retrace {
namespace {

std::unique_ptr<DriverRun> prepared_for(const ReplayJob& job) {
  auto driver = std::make_unique<DriverRun>(job.driver, job.log);
  ReplayTask task = job.task;
  driver->machine().deliver(task);
  return driver;
}

}  // namespace

Session::Session(const ReplayJob& job, Replay& result)
    : job_(job), result_(result), driver_(prepared_for(job)), deadline_(job.timeout) {}

Session::~Session() = default;

std::string Session::device() const { return driver_->device(); }

const fs::path& Session::scratch() { return scratch_ ? scratch_->path() : scratch_.emplace().path(); }

std::string Session::run_tool(Launch launch, const std::string& install_hint) {
  const std::string name = launch.command.at(0);
  if (!find_program(name)) fail("{} is missing; {}", name, install_hint);
  result_.device = device();
  driver_->drop_es_arguments();  // A tool is not started a second time.
  DriverLog& log = driver_->log();
  log.add(fmt::format("$ {}\n", shell_line(launch.command)));
  const std::uint64_t start = log.size();
  launch.environment.insert(driver_->environment().begin(), driver_->environment().end());
  launch.output = log.inlet();

  const std::optional<ExitStatus> status = Process(launch).wait(time_left());
  driver_->collect_log_files();
  if (!status) {
    stop(Replay::Outcome::timeout, fmt::format("the time limit of {:g} s ran out in {}", job_.timeout.count(), name));
  }
  if (!status->succeeded()) {
    stop(status->signal != 0 ? Replay::Outcome::crash : Replay::Outcome::error,
         fmt::format("{} {}{}", name, status->describe(), log.last_words(start)));
  }
  return log.since(start);
}

void Session::identify_driver() { result_.report.driver = driver_->identify_for_tool(deadline_); }

void Session::stop(Replay::Outcome outcome, const std::string& message) { throw DriverLost(outcome, {}, message); }

}  // namespace retrace
