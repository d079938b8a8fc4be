#include "driver/remote/site.h"

#include <algorithm>

#include "driver/remote/files_used.h"
#include "driver/remote/machine_notes.h"
#include "driver/tune/revision.h"
#include "process/interrupt.h"
#include "support/temporary_folder.h"

namespace kettle {
namespace {

class RemoteSweeper final : public SweepMachine {
 public:
  RemoteSweeper(RemoteKettle& kettle, std::shared_ptr<const Parcel> parcel)
      : kettle_(kettle), parcel_(std::move(parcel)) {}

  void begin(const Request& request, const SweepStep& step) override {
    kettle_.begin({.kind = Work::Kind::Sweep, .request = request, .step = step}, parcel_);
  }

  std::optional<Result> advance(Observer& observer, PointKeeper& points) override {
    auto answer = kettle_.advance(observer, &points);
    return answer ? std::optional(std::move(answer->result)) : std::nullopt;
  }

 private:
  RemoteKettle& kettle_;
  std::shared_ptr<const Parcel> parcel_;
};

/// Takes each FILE@REVISION out of git, which the other machine cannot do.
std::vector<fs::path> place_submissions(Work& work, const fs::path& scratch) {
  if (work.files.empty()) return {work.request.file};
  std::vector<fs::path> places;
  for (const std::string& name : work.files) {
    const bool is_run = work.compare.recalled.contains(name);
    const fs::path folder = scratch / std::to_string(places.size());
    places.push_back(is_run ? work.compare.recalled.at(name) : resolve_revision(name, folder));
    if (!is_run && places.back() != name) work.compare.revisions[name] = places.back();
  }
  return places;
}

/// Another machine can have no file but those under the submission's folder, and no hidden one.
bool may_be_asked_for(const fs::path& file, const fs::path& submission) {
  const fs::path folder = fs::weakly_canonical(fs::absolute(submission).parent_path());
  return std::ranges::none_of(file.lexically_relative(folder),
                              [](const fs::path& step) { return step.native().starts_with('.'); });
}

}  // namespace

Site::Site(const std::vector<std::string>& machines) {
  for (const std::string& name : machines) machines_.emplace_back(find_machine(name));
  if (!machines_.empty()) catch_interrupts();
}

std::shared_ptr<const Parcel> Site::gather(const Request& request) const {
  const auto parcel = std::make_shared<Parcel>();
  for (const fs::path& submission : submissions_) {
    if (submission.empty()) continue;
    add_submission(*parcel, submission);
    for (const fs::path& file : files_opened_by(submission)) add_submission(*parcel, file);
  }
  for (const fs::path& file : also_opened_) add_submission(*parcel, file);
  add_board(*parcel, request, submissions_);
  return parcel;
}

/// Whether it looked for a file that is here, and that will now be sent.
bool Site::learn_what_was_lacking(const Parcel& parcel, Result& result, Observer& observer) {
  if (was_interrupted()) return false;
  bool has_learnt = false;
  for (const fs::path& input : result.inputs) {
    std::error_code ignored;
    const fs::path file = fs::weakly_canonical(input, ignored);
    if (!fs::is_regular_file(file, ignored) || parcel.has(file) || also_opened_.contains(input))
      continue;
    const auto owner = std::ranges::find_if(submissions_, std::bind_front(may_be_asked_for, file));
    if (owner == submissions_.end()) {
      result.outcome = {ExitCode::NotRun,
                        fmt::format("it opens {}, which was not sent: name that in one string, "
                                    "relative to the submission",
                                    input.string())};
      return false;
    }
    observer.on_notice(fmt::format("it also opens {}: running again with that.", input.string()));
    also_opened_.insert(input);
    note_files_opened(*owner, {input});
    has_learnt = true;
  }
  return has_learnt;
}

Answer Site::run(const Work& work, Observer& observer) {
  if (machines_.empty()) return do_here(work, observer);
  Answer answer = {empty_result(work)};
  catch_into(answer.result, [&] {
    const TemporaryFolder scratch;
    Work placed = work;
    if (!work.request.bytes) submissions_ = place_submissions(placed, scratch.path());
    std::shared_ptr<const Parcel> parcel;
    do {
      parcel = gather(work.request);
      machines_.front().begin(placed, parcel);
      std::optional<Answer> given;
      while (!given) given = machines_.front().advance(observer);
      answer = std::move(*given);
    } while (learn_what_was_lacking(*parcel, answer.result, observer));
    // So that these are watched, and never overwritten, even if the machine was lost.
    if (!answer.result.has_begun()) {
      for (const auto& [file, digest] : parcel->layout().files) answer.result.inputs.insert(file);
    }
  });
  return answer;
}

Swept Site::sweep(const Request& request, const SweepOptions& options, Observer& observer) {
  if (machines_.empty()) return kettle::sweep(request, options, observer);
  Swept swept = {empty_result({.kind = Work::Kind::Sweep, .request = request})};
  submissions_ = {request.file};
  catch_into(swept.result, [&] {
    std::shared_ptr<const Parcel> parcel;
    do {
      parcel = gather(request);
      SweepOptions shared = options;
      for (RemoteKettle& machine : machines_)
        shared.machines.push_back(std::make_shared<RemoteSweeper>(machine, parcel));
      swept = kettle::sweep(request, shared, observer);
    } while (learn_what_was_lacking(*parcel, swept.result, observer));
  });
  return swept;
}

}  // namespace kettle
