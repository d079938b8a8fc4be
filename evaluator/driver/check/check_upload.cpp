#include "driver/check/check_upload.h"

#include <exception>

#include "boards/directives.h"
#include "driver/check/dependencies.h"
#include "driver/check/time_findings.h"
#include "driver/check/upload/kernel_guard.h"
#include "driver/check/upload/rules.h"
#include "driver/machine/installation.h"
#include "driver/plan/python_scripts.h"
#include "driver/plan/target.h"
#include "support/text.h"

namespace kettle {
namespace {

bool is_text(std::string_view bytes) {
  return bytes.find('\0') == std::string::npos;
}

/// Nothing if no board is named. popcorn-cli sends the name in lower case.
std::optional<Board> find_board(const Request& request, const Directives& directives) {
  const Catalog catalog = open_catalog(request.problems);
  if (!request.task.empty()) return catalog.load(request.task);
  const std::string name = request.board.empty() ? directives.board.value_or("") : request.board;
  return name.empty() ? std::nullopt : std::optional(catalog.find(lower_case(name)));
}

Destination destination_of(const TaskSpec& task, const std::string& gpu) {
  return {task, gpu, find_image(installation().task_specs, gpu)};
}

void check_python(const Upload& upload, const Board* board, const std::string& gpu,
                  Result& result) {
  SubmissionOutline outline = outline_submission(upload.path, upload.bytes);
  if (!outline.fault.empty()) {
    const std::string line = outline.fault_line > 0 ? fmt::format(":{}", outline.fault_line) : "";
    result.outcome = {ExitCode::Error,
                      fmt::format("{}{}: {}", upload.path.string(), line, outline.fault)};
  }
  if (!board) return;
  for (Dependency& native : find_native_dependencies(upload.lines())) {
    native.is_guarded |= outline.are_builds_guarded;
    std::error_code ignored;
    if (native.kind == Dependency::Kind::Header && !native.name.starts_with('/') &&
        fs::is_regular_file(upload.path.parent_path() / native.name, ignored)) {
      native.kind = Dependency::Kind::NeighbouringFile;
    }
    outline.dependencies.push_back(native);
  }
  check_dependencies(outline.dependencies, destination_of(board->spec, gpu), result);
}

}  // namespace

void check_native_dependencies(const LocalFiles& local, const TaskSpec& task,
                               const std::string& gpu, Result& result) {
  const Destination destination = destination_of(task, gpu);
  std::set<fs::path> packed = {"submission.h"};
  for (const LocalFile& file : local.files) packed.insert(file.path.filename());
  for (const LocalFile& file : local.files) {
    auto needed = find_native_dependencies(numbered_lines(file.text, /*is_python=*/false));
    std::erase_if(needed, [&](const Dependency& one) {
      return packed.contains(fs::path(one.name).filename());
    });
    const std::size_t before = result.findings.size();
    check_dependencies(needed, destination, result);
    if (&file == &local.files.front()) continue;
    for (Finding& finding : std::span(result.findings).subspan(before)) {
      finding.file = fs::proximate(file.path);
    }
  }
}

std::string apply_upload_rules(const Request& request, const std::string& bytes, Result& result) {
  const Upload upload = {request.file, bytes, request.board, request.gpu};
  result.source_hash = source_hash(upload.bytes);
  Findings& findings = result.findings;
  append(findings, check_file(upload));
  if (!is_text(upload.bytes)) return {};
  const std::vector<Line> lines = upload.lines();
  append(findings, find_banned_word(lines));
  LocalFiles local;
  if (request.file.extension() == ".cu" || request.file.extension() == ".cpp") {
    local = find_local_files(parse_source(request.file, bytes));
    for (const LocalFile& file : local.files) result.inputs.insert(file.path);
    append(findings, check_headers(local));
  }
  append(findings, find_persisting_cache(lines));

  const Directives directives = read_directives(upload.bytes);
  std::optional<Board> board;
  std::exception_ptr unknown_board;
  try {
    board = find_board(request, directives);
  } catch (const UserError& error) {
    unknown_board = std::current_exception();
    if (error.code() == ExitCode::Usage && request.board.empty() && request.task.empty()) {
      // Without a checkout, Kettle cannot tell a wrong name from a board that is not built in.
      findings.push_back(
          {.code = "bad-directive",
           .severity = request.problems.empty() || !fs::is_directory(request.problems)
                           ? Severity::Warning
                           : Severity::Error,
           .message = error.what(),
           .fix = "name a board that `kettle boards` lists",
           .line = directives.board_line});
    }
  }
  std::string gpu = board ? choose_target(request, directives, *board) : request.gpu;
  if (board) {
    result.board = board->name;
    result.inputs.merge(board->spec.paths());
    append(findings, check_deadline(*board));
    check_native_dependencies(local, board->spec, gpu, result);
  }
  append(findings, check_directives(upload, board ? &*board : nullptr));
  append(findings, check_architectures(upload, board ? &*board : nullptr));
  if (unknown_board) std::rethrow_exception(unknown_board);
  if (upload.is_python() && !bytes.empty() && !find_invalid_utf8(bytes)) {
    check_python(upload, board ? &*board : nullptr, gpu, result);
  }
  return gpu;
}

void ask_kernel_guard(std::string_view bytes, Result& result) {
  if (!is_text(bytes) || find_invalid_utf8(bytes)) return;
  const auto program = find_kernel_guard(installation().python);
  if (!program) {
    result.unchecked.emplace_back(
        "KernelGuard's rules: it is not installed (pip install kernelguard)");
    return;
  }
  try {
    append(result.findings, run_kernel_guard(*program, bytes));
  } catch (const UserError&) {
    throw;
  } catch (const std::runtime_error& error) {
    result.unchecked.push_back(fmt::format("KernelGuard's rules: {}", error.what()));
  }
}

}  // namespace kettle
