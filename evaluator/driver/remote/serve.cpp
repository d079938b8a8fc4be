#include "driver/remote/serve.h"

#include <cstdlib>

#include "driver/remote/caller.h"
#include "driver/remote/mirror.h"
#include "process/interrupt.h"
#include "support/digest.h"

namespace kettle {
namespace {

/// Does one call's work in a mirror of the caller's files, and tells the caller as it goes.
class Service final : public Observer, public PointKeeper {
 public:
  explicit Service(Caller& caller) : caller_(caller) {}

  Answer answer(const message::Call& call, const MachineWork& machine_work) {
    lay_out(call);
    setenv("KETTLE_PROBLEMS", mirror_.inside(call.problems_variable).c_str(), 1);
    const Work work = mirror_.inside(call.work);
    Answer answer;
    if (work.kind == Work::Kind::Doctor || work.kind == Work::Kind::Stop) {
      answer.product = machine_work(work);
    } else if (work.kind == Work::Kind::Sweep) {
      answer.result = take_step(work.request, work.step, *this, *this);
    } else {
      answer = do_here(work, *this);
    }
    std::erase_if(answer.result.inputs, [&](const fs::path& path) { return !mirror_.holds(path); });
    answer.result.files_read = only_the_callers(answer.result.files_read);
    return answer;
  }

  const fs::path& root() const { return mirror_.root(); }

  void on_start(const Result& result) override { send(message::Started{result}); }
  void on_secret_run(std::int64_t seed) override { send(message::SecretRun{seed}); }
  void on_notice(const std::string& text) override { send(message::Notice{text}); }
  void on_status(const std::string& text) override { send(message::Status{text}); }
  void on_explaining(const Outcome& outcome) override { send(message::Explaining{outcome}); }
  /// The caller counts them, over all its machines.
  void on_points(std::size_t /*done*/, std::size_t /*total*/) override {}

  void on_case(Phase phase, const CaseResult& result) override {
    send(message::CaseEnded{phase, result});
  }

  void add(const Point& point, const FileDigests& inputs) override {
    // The signal that stops this process may well have reached the point's too.
    if (!was_interrupted()) send(message::PointEnded{point, only_the_callers(inputs)});
  }

  void add_finals(const std::vector<Point>& finalists) override {
    send(message::FinalsEnded{finalists});
  }

  void add_case_finals(const CaseFinals& finals) override {
    send(message::CaseFinalsEnded{finals});
  }

 private:
  void send(const FromMachine& message) { caller_.send(encode(message, root())); }

  void lay_out(const message::Call& call) {
    mirror_.receive(call.contents);
    const std::vector<std::string> missing = mirror_.lay_out(call.layout);
    if (missing.empty()) return;
    send(message::Missing{missing});
    const std::optional<ToMachine> delivery = caller_.receive();
    stop_if_interrupted();
    if (delivery) mirror_.receive(std::get<message::Delivery>(*delivery).contents);
    if (!mirror_.lay_out(call.layout).empty()) throw std::runtime_error("a file did not arrive");
  }

  FileDigests only_the_callers(FileDigests files) const {
    std::erase_if(files, [&](const auto& file) { return !mirror_.holds(file.first); });
    return files;
  }

  Caller& caller_;
  Mirror mirror_;
};

/// The mirror is free again by the time that this is sent.
std::string last_line_of(const message::Call& call, Caller& caller,
                         const MachineWork& machine_work) {
  message::Done done = {{empty_result(call.work)}};
  fs::path mirror;
  try {
    Service service(caller);
    mirror = service.root();
    done.answer = service.answer(call, machine_work);
  } catch (const std::exception& error) {
    const ExitCode code = was_interrupted() ? ExitCode::Interrupted : ExitCode::NotRun;
    done.answer.result.outcome = {code, error.what()};
  }
  if (const auto& source = done.answer.result.source) done.source_digest = digest(*source);
  return encode(done, mirror);
}

}  // namespace

void serve(const std::string& callers_version, const MachineWork& machine_work) {
  catch_interrupts();
  write_all(STDOUT_FILENO, fmt::format("\n{}{}\n", greeting, spoken_version()), "cannot greet");
  if (callers_version != spoken_version()) return;
  Caller caller;
  while (const std::optional<ToMachine> call = caller.receive()) {
    caller.set_in_call(true);
    const std::string line = last_line_of(std::get<message::Call>(*call), caller, machine_work);
    // A result that a time limit or a shutdown cut short is no verdict.
    if (was_interrupted() && !caller.has_asked_to_stop()) break;
    caller.send(line);
    caller.set_in_call(false);
  }
  Mirror::trim_received();
}

}  // namespace kettle
