#include "driver/remote/remote_kettle.h"

#include <algorithm>
#include <ranges>

#include "driver/remote/machine_notes.h"
#include "process/interrupt.h"
#include "support/folders.h"
#include "support/text.h"

namespace kettle {
namespace {

/// After Ctrl-C, for the far side to stop and send what it has.
constexpr double last_words_seconds = 10;
/// For a command whose pipe has closed to end, and say why.
constexpr double ending_seconds = 2;

template <typename... Handlers>
struct Overloaded : Handlers... {
  using Handlers::operator()...;
};

/// A shell, docker and env have exit codes for it. srun has only words.
bool says_program_is_missing(const ExitStatus& ending, const std::string& words,
                             const std::string& program) {
  return ending.code == 126 || ending.code == 127 ||
         words.find(program + ": No such file") != words.npos;
}

std::set<std::string> digests_in(const Parcel& parcel) {
  const auto digests = std::views::keys(parcel.contents());
  return {digests.begin(), digests.end()};
}

}  // namespace

void RemoteKettle::begin(Work work, std::shared_ptr<const Parcel> parcel) {
  work_ = std::move(work);
  work_.request.machine = name();
  parcel_ = std::move(parcel);
  stage_ = Stage::Unsent;
  so_far_ = empty_result(work_);
}

std::optional<Answer> RemoteKettle::advance(Observer& observer, PointKeeper* points) {
  std::optional<Answer> answer;
  catch_into(so_far_, [&] { answer = exchange(observer, points); });
  if (so_far_.outcome.passed()) return answer;
  drop_connection();
  if (was_interrupted()) so_far_.outcome = {ExitCode::Interrupted, "interrupted"};
  return Answer{so_far_};
}

std::optional<Answer> RemoteKettle::exchange(Observer& observer, PointKeeper* points) {
  if (stage_ == Stage::Unsent) send_call();
  Connection& connection = *connection_;
  keep_alive();
  connection.pump();
  while (const auto line = connection.out().take_line()) {
    auto message = understand(*line);
    if (!message || std::holds_alternative<message::Pulse>(*message)) continue;
    stage_ = Stage::Heard;
    if (auto answer = pass_on(std::move(*message), observer, points)) return answer;
  }
  if (!connection.out().is_open()) {
    on_closed();
  } else if (stage_ == Stage::Connecting) {  // No limit: a queue or a password may take long.
    const std::string words = connection.last_words();
    observer.on_status("waiting for " + name() + (words.empty() ? "" : " (" + words + ")"));
  } else if (connection.out().silent_seconds() > silence_limit_) {
    throw lost(fmt::format("nothing came for {:g} s", silence_limit_));
  }
  return std::nullopt;
}

/// It does not wait for the greeting, which would cost a round trip.
void RemoteKettle::send_call() {
  is_connection_reused_ = connection_ != nullptr;
  if (!connection_) {
    const std::string program = installed_program(machine_).value_or(machine_.program);
    connection_ = std::make_unique<Connection>(
        machine_, std::vector<std::string>{program, "serve", spoken_version()});
  }
  message::Call call = {
      work_, parcel_->layout(), {}, environment_variable("KETTLE_PROBLEMS").value_or("")};
  const std::set<std::string> sent = digests_sent_to(machine_);
  for (const auto& content : parcel_->contents()) {
    if (!sent.contains(content.first)) call.contents.insert(content);
  }
  connection_->in().write(encode(call));
  connection_->out().restart_silence();
  stage_ = is_connection_reused_ ? Stage::Sent : Stage::Connecting;
}

void RemoteKettle::keep_alive() {
  PipeWriter& in = connection_->in();
  if (was_interrupted() && !last_words_due_) {
    in.write(encode(message::Interrupt()));
    last_words_due_.emplace(stage_ == Stage::Connecting ? 0 : last_words_seconds);
  }
  if (last_words_due_ && last_words_due_->has_passed()) stop_if_interrupted();
  if (stage_ != Stage::Connecting &&
      since_pulse_.seconds() > silence_limit_ / pulses_in_a_silence) {
    in.write(encode(message::Pulse()));
    since_pulse_ = {};
  }
}

std::optional<FromMachine> RemoteKettle::understand(std::string_view line) {
  const std::size_t start = stage_ == Stage::Connecting ? line.find(greeting) : line.npos;
  if (start != line.npos) {
    const std::string_view version = trim(line.substr(start + greeting.size()));
    const bool was_cut = !connection_->out().is_open() && spoken_version().starts_with(version);
    if (version != spoken_version() && !was_cut) {
      throw needs_installing(
          fmt::format("{} has Kettle {}, and this is {}", name(), version, spoken_version()));
    }
    stage_ = Stage::Sent;
    return std::nullopt;
  }
  try {
    auto message = decode<FromMachine>(line);
    if (!message) connection_->add_noise(line);
    return message;
  } catch (const std::runtime_error& error) {
    throw lost(error.what());
  }
}

std::optional<Answer> RemoteKettle::pass_on(FromMachine message, Observer& observer,
                                            PointKeeper* points) {
  using namespace message;
  if (Done* done = std::get_if<Done>(&message)) return complete(std::move(*done));
  const auto keeper = [&]() -> PointKeeper& {
    if (!points) throw lost("it sent a point, and this is no sweep");
    return *points;
  };
  const auto deliver = [&](const Missing& missing) {
    Delivery delivery;
    for (const std::string& digest : missing.digests)
      delivery.contents[digest] = parcel_->contents().at(digest);
    connection_->in().write(encode(delivery));
  };
  const auto start = [&](Started& started) {
    so_far_ = std::move(started.result);
    so_far_.machine = name();
    so_far_.inputs.clear();
    observer.on_start(so_far_);
  };
  std::visit(
      Overloaded{deliver, start, [](const Pulse&) {}, [](const Done&) {},
                 [&](const SecretRun& run) { observer.on_secret_run(run.seed); },
                 [&](const Notice& notice) { observer.on_notice(notice.text); },
                 [&](const Status& status) { observer.on_status(status.text); },
                 [&](const CaseEnded& ended) { observer.on_case(ended.phase, ended.result); },
                 [&](const Explaining& about) { observer.on_explaining(about.outcome); },
                 [&](const PointEnded& ended) { keeper().add(ended.point, ended.inputs); },
                 [&](const FinalsEnded& ended) { keeper().add_finals(ended.finalists); },
                 [&](const CaseFinalsEnded& ended) { keeper().add_case_finals(ended.finals); }},
      message);
  return std::nullopt;
}

Answer RemoteKettle::complete(message::Done done) {
  note_digests_sent(machine_, digests_in(*parcel_));
  Result& result = done.answer.result;
  result.machine = name();
  const auto source = parcel_->contents().find(done.source_digest);
  if (work_.request.bytes && !done.source_digest.empty()) {
    result.source = std::make_shared<const std::string>(*work_.request.bytes);
  } else if (source != parcel_->contents().end()) {
    result.source = std::make_shared<const std::string>(source->second);
  }
  return std::move(done.answer);
}

void RemoteKettle::on_closed() {
  const ExitStatus ending = connection_->finish(ending_seconds);
  const std::string words = connection_->last_words();
  const std::string account = connection_->account_of(ending);
  connection_.reset();
  const Stage reached = std::exchange(stage_, Stage::Unsent);
  stop_if_interrupted();
  if (reached == Stage::Sent && is_connection_reused_) return;  // It had ended while idle.
  if (reached != Stage::Connecting) throw lost(account);

  const auto installed = installed_program(machine_);
  if (says_program_is_missing(ending, words, installed.value_or(machine_.program))) {
    if (installed) return forget_installed_program(machine_);
    throw needs_installing(fmt::format("{} has no Kettle ({})", name(), account));
  }
  if (words.find("unknown command 'serve'") != words.npos)
    throw needs_installing(name() + " has an older Kettle");
  throw UserError(ExitCode::NotRun, "cannot reach {}: {}", name(), account);
}

void RemoteKettle::drop_connection() {
  if (connection_) connection_->finish(stage_ == Stage::Connecting ? 0 : ending_seconds);
  connection_.reset();
}

UserError RemoteKettle::needs_installing(std::string_view reason) const {
  return {ExitCode::NotRun, "{}. To put this version there, without root: {}", reason,
          shell_line(std::vector<std::string>{"kettle", "install", "--on", name()})};
}

UserError RemoteKettle::lost(std::string_view reason) const {
  return {ExitCode::NotRun, "lost the connection to {}: {}", name(), reason};
}

}  // namespace kettle
