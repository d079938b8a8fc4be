#include "contest/journal.h"

#include <fcntl.h>
#include <sys/file.h>

#include <fstream>

#include "support/fd.h"
#include "support/json.h"

namespace kettle {
namespace {

constexpr int journal_format = 1;

Json to_json(const Point& point) {
  return {{"params", point.parameters},     {"exit_code", point.outcome.code},
          {"error", point.outcome.message}, {"stage", name_of(point.stage)},
          {"score_ns", point.score_ns},     {"baseline_ns", point.baseline_ns},
          {"device", point.device},         {"outcome", name_of(point.standing)}};
}

Point to_point(const Json& json) {
  Point point = {.parameters = json.at("params"),
                 .outcome = {json.at("exit_code"), json.at("error")},
                 .score_ns = json.at("score_ns"),
                 .baseline_ns = json.at("baseline_ns"),
                 .device = json.at("device")};
  for (const Point::Stage stage : {Point::Stage::Dropped, Point::Stage::Finalist}) {
    if (json.at("stage") == name_of(stage)) point.stage = stage;
  }
  for (const Standing standing : {Standing::Faster, Standing::Slower, Standing::Same}) {
    if (json.value("outcome", "") == name_of(standing)) point.standing = standing;
  }
  return point;
}

}  // namespace

Journal::Journal(fs::path path, const std::string& subject) : path_(std::move(path)) {
  try {
    append(to_text({{"kettle_sweep", journal_format}, {"subject", subject}}),
           /*only_if_empty=*/true);
  } catch (const std::system_error& error) {
    throw UserError(ExitCode::Usage, "{}", error.what());
  }
  std::string first;
  std::getline(std::ifstream(path_), first);
  const Json header = Json::parse(first, nullptr, /*allow_exceptions=*/false);
  const auto refuse = [&](const char* reason) {
    return UserError(ExitCode::Usage, "{} {}: name another with --journal", path_.string(), reason);
  };
  if (!header.contains("kettle_sweep")) throw refuse("is not a sweep's journal");
  if (header["kettle_sweep"] != journal_format) throw refuse("was written by a newer Kettle");
  if (!header.contains("subject") || header["subject"] != subject) {
    throw refuse("is for another source, board, case or device");
  }
  refresh();
}

void Journal::refresh() {
  std::ifstream file(path_);
  file.seekg(static_cast<std::streamoff>(bytes_read_));
  for (std::string line; std::getline(file, line);) {
    // A last line may still be on its way, and so is read again next time.
    if (!file.eof()) bytes_read_ += line.size() + 1;
    try {
      const Json json = Json::parse(line);
      if (json.contains("params")) {
        Point point = to_point(json);
        points_[point.parameters] = std::move(point);
      } else if (json.contains("finals")) {
        std::vector<Point> finals;
        for (const Json& finalist : json["finals"]) finals.push_back(to_point(finalist));
        finals_ = std::move(finals);
      } else if (json.contains("slurm_job")) {
        job_ = json["slurm_job"];
      }
    } catch (const Json::exception&) {  // NOLINT(bugprone-empty-catch): a kill cut it short.
    }
  }
}

void Journal::add(const Point& point) {
  append(to_text(to_json(point)));
  refresh();
}

void Journal::add_finals(const std::vector<Point>& finalists) {
  Json list = Json::array();
  for (const Point& finalist : finalists) list.push_back(to_json(finalist));
  append(to_text(Json{{"finals", list}}));
  refresh();
}

void Journal::add_job(const std::string& id) {
  append(to_text(Json{{"slurm_job", id}}));
  refresh();
}

void Journal::append(const std::string& line, bool only_if_empty) {
  const std::string action = "cannot write " + path_.string();
  const Fd file(
      checked(open(path_.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0666), action));
  flock(file.get(), LOCK_EX);  // O_APPEND alone is not atomic on NFS.
  const off_t size = lseek(file.get(), 0, SEEK_END);
  if (only_if_empty && size > 0) return;
  char last = '\n';
  if (size > 0) checked(pread(file.get(), &last, 1, size - 1), action);
  const std::string text = (last == '\n' ? "" : "\n") + line + '\n';
  for (std::string_view rest = text; !rest.empty();) {
    rest.remove_prefix(checked(write(file.get(), rest.data(), rest.size()), action));
  }
  fdatasync(file.get());
}

}  // namespace kettle
