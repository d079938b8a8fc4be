#include "driver/tune/journal.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <iterator>
#include <ranges>

#include "support/fd.h"
#include "support/json.h"
#include "support/json_input.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr int journal_format = 1;

/// A million points take about 300 MB.
constexpr off_t max_journal_bytes = off_t{1} << 30;
constexpr std::size_t max_line_bytes = std::size_t{16} << 20;

/// Stands for a file that differed from one point to another, and equals no digest.
constexpr const char* unsteady = "changed meanwhile";

/// Anything else may have been the machine's doing: a timeout, a kill, a missing compiler or
/// module.
bool is_lasting(const Point& point) {
  return point.outcome.reached_verdict();
}

bool is_time(double nanoseconds) {
  return nanoseconds >= 1e-3 && nanoseconds <= 1e18;
}

/// All from `offset` on.
std::string read_from(const fs::path& path, std::size_t offset) {
  const std::string action = "cannot read " + path.string();
  const Fd file(checked(open(path.c_str(), O_RDONLY | O_CLOEXEC), action));
  const off_t size = checked(lseek(file.get(), 0, SEEK_END), action);
  if (size > max_journal_bytes) {
    throw UserError(ExitCode::Usage, "{}: it is larger than {}", action,
                    binary_size(max_journal_bytes));
  }
  std::string text(std::max<off_t>(size - static_cast<off_t>(offset), 0), '\0');
  text.resize(
      checked(pread(file.get(), text.data(), text.size(), static_cast<off_t>(offset)), action));
  return text;
}

/// Why the journal with this first line cannot be used for `subject`. Empty if it can.
std::string fault_of_header(std::string_view line, const std::string& subject) {
  nlohmann::json header;
  try {
    header = parse_stored_json(line.substr(0, max_line_bytes));
  } catch (const std::runtime_error& error) {
    return fmt::format("is not a sweep's journal ({})", error.what());
  }
  if (!header.contains("kettle_sweep")) return "is not a sweep's journal";
  if (!header["kettle_sweep"].is_number()) return "is damaged: its kettle_sweep is not a number";
  if (header["kettle_sweep"] != journal_format) return "was written by a newer Kettle";
  return header["subject"] == subject ? "" : "is for another source, board, case or device";
}

Json to_json(const Point& point) {
  Json json = {{"params", point.parameters},     {"exit_code", point.outcome.code},
               {"error", point.outcome.message}, {"stage", name_of(point.stage)},
               {"score_ns", point.score_ns},     {"baseline_ns", point.baseline_ns},
               {"device", point.device},         {"outcome", name_of(point.speed)},
               {"cases_ns", point.cases_ns},     {"baseline_cases_ns", point.baseline_cases_ns}};
  if (!point.machine.empty()) json["machine"] = point.machine;
  return json;
}

Point to_point(const nlohmann::json& json) {
  Point point = {.parameters = json.at("params"),
                 .outcome = {static_cast<ExitCode>(std::min(
                                 json.at("exit_code").get<std::uint64_t>(), std::uint64_t{255})),
                             json.at("error")},
                 .score_ns = json.at("score_ns"),
                 .baseline_ns = json.at("baseline_ns"),
                 .device = json.at("device"),
                 .cases_ns = json.value("cases_ns", std::vector<double>()),
                 .baseline_cases_ns = json.value("baseline_cases_ns", std::vector<double>()),
                 .machine = json.value("machine", "")};
  for (const Point::Stage stage :
       {Point::Stage::Dropped, Point::Stage::Finalist, Point::Stage::Tested}) {
    if (json.at("stage") == name_of(stage)) point.stage = stage;
  }
  const bool has_times = is_time(point.score_ns) &&
                         (point.baseline_ns == 0 || is_time(point.baseline_ns)) &&
                         std::ranges::all_of(point.cases_ns, is_time) &&
                         std::ranges::all_of(point.baseline_cases_ns, is_time);
  if (point.is_timed() && !has_times) throw std::runtime_error("no call takes that time");
  for (const Speed speed : {Speed::Faster, Speed::Slower, Speed::Same}) {
    if (json.value("outcome", "") == name_of(speed)) point.speed = speed;
  }
  return point;
}

}  // namespace

Journal::Journal(fs::path path, const std::string& subject) : path_(std::move(path)) {
  std::string fault = "is not a regular file";
  if (std::error_code ignored; !fs::is_other(fs::status(path_, ignored))) {
    append(to_text({{"kettle_sweep", journal_format}, {"subject", subject}}),
           /*only_if_empty=*/true);
    const std::string text = read_from(path_, 0);
    fault = fault_of_header(std::string_view(text).substr(0, text.find_first_of("\r\n")), subject);
  }
  if (!fault.empty()) {
    throw UserError(ExitCode::Usage, "{} {}: name another with --journal", path_.string(), fault);
  }
  refresh();
}

void Journal::refresh() {
  const std::string text = read_from(path_, bytes_read_);
  // A last line may still be on its way, and so is read again next time.
  bytes_read_ += text.find_last_of("\r\n") + 1;
  for (const std::string_view line : split_lines(text)) {
    try {
      if (line.size() <= max_line_bytes) take_in(line);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a kill cut it short.
    }
  }
}

void Journal::take_in(std::string_view line) {
  const nlohmann::json json = parse_stored_json(line);
  if (json.contains("params")) {
    Point point = to_point(json);
    for (const auto& [path, digest] : json.value("inputs", FileDigests())) {
      if (std::string& known = inputs_.try_emplace(path, digest).first->second; known != digest)
        known = unsteady;
    }
    points_[point.parameters] = std::move(point);
  } else if (json.contains("finals")) {
    std::vector<Point> finals;
    for (const nlohmann::json& finalist : json["finals"]) finals.push_back(to_point(finalist));
    finals_ = std::move(finals);
  } else if (json.contains("case")) {
    const CaseFinals finals = {json["case"], json.at("points"), json.at("winner"),
                               json.at("ratio")};
    if (finals.winner < finals.points.size() && finals.ratio > 0 && finals.ratio <= 1) {
      case_finals_[finals.case_line] = finals;
    }
  } else if (json.contains("slurm_job")) {
    job_ = json["slurm_job"];
  } else if (json.contains("changed")) {
    points_.clear();
    finals_.clear();
    case_finals_.clear();
    inputs_.clear();
  } else if (json.contains("retry")) {
    std::erase_if(points_, [](const auto& entry) { return !is_lasting(entry.second); });
    if (!std::ranges::all_of(finals_, is_lasting)) finals_.clear();
  }
}

std::optional<std::string> Journal::set_aside_what_is_stale() {
  const auto changed = std::ranges::find_if(
      inputs_, [](const auto& entry) { return content_digest(entry.first) != entry.second; });
  if (changed != inputs_.end()) {
    std::string path = changed->first;
    start_afresh(path);
    return path;
  }
  if (!std::ranges::all_of(std::views::values(points_), is_lasting) ||
      !std::ranges::all_of(finals_, is_lasting)) {
    append(to_text(Json{{"retry", true}}));
    refresh();
  }
  return std::nullopt;
}

void Journal::start_afresh(const std::string& what_changed) {
  append(to_text(Json{{"changed", what_changed}}));
  refresh();
}

std::optional<CaseFinals> Journal::find(const CaseFinals& entrants) const {
  const auto found = case_finals_.find(entrants.case_line);
  if (found == case_finals_.end() || found->second.points != entrants.points) return std::nullopt;
  return found->second;
}

void Journal::add(const Point& point, const FileDigests& inputs) {
  Json json = to_json(point);
  FileDigests news;
  std::ranges::set_difference(inputs, inputs_, std::inserter(news, news.end()));
  if (!news.empty()) json["inputs"] = news;
  append(to_text(json));
  refresh();
}

void Journal::add_finals(const std::vector<Point>& finalists) {
  Json list = Json::array();
  for (const Point& finalist : finalists) list.push_back(to_json(finalist));
  append(to_text(Json{{"finals", list}}));
  refresh();
}

void Journal::add_case_finals(const CaseFinals& finals) {
  append(to_text(Json{{"case", finals.case_line},
                      {"points", finals.points},
                      {"winner", finals.winner},
                      {"ratio", finals.ratio}}));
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
  checked(flock(file.get(), LOCK_EX),
          "cannot lock " + path_.string());  // O_APPEND alone is not atomic on NFS.
  const off_t size = checked(lseek(file.get(), 0, SEEK_END), action);
  if (only_if_empty && size > 0) return;
  char last = '\n';
  if (size > 0) checked(pread(file.get(), &last, 1, size - 1), action);
  write_all(file.get(), (last == '\n' ? "" : "\n") + line + '\n', action);
  checked(fdatasync(file.get()), action);
}

}  // namespace kettle
