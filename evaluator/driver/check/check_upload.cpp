#include "driver/check/check_upload.h"

#include <exception>

#include "boards/directives.h"
#include "driver/check/time_findings.h"
#include "driver/check/upload/kernel_guard.h"
#include "driver/check/upload/rules.h"
#include "driver/machine/installation.h"
#include "support/text.h"

namespace kettle {
namespace {

bool is_text(std::string_view bytes) {
  return bytes.find('\0') == std::string::npos;
}

/// Nothing if no board is named. popcorn-cli sends the name in lower case.
std::optional<Board> find_board(const Request& request, const Directives& directives) {
  const Catalog catalog(installation().task_specs, request.problems);
  if (!request.task.empty()) return catalog.load(request.task);
  const std::string name = request.board.empty() ? directives.board.value_or("") : request.board;
  return name.empty() ? std::nullopt : std::optional(catalog.find(lower_case(name)));
}

}  // namespace

void apply_upload_rules(const Request& request, const std::string& bytes, Result& result) {
  const Upload upload = {request.file, bytes, request.board, request.gpu};
  result.source_hash = source_hash(upload.bytes);
  Findings& findings = result.findings;
  append(findings, check_file(upload));
  if (!is_text(upload.bytes)) return;
  const std::vector<Line> lines = upload.lines();
  append(findings, find_banned_word(lines));
  if (request.file.extension() == ".cu" || request.file.extension() == ".cpp") {
    const LocalFiles local = find_local_files(parse_source(request.file, bytes));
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
  if (board) {
    result.board = board->name;
    result.inputs.merge(board->spec.paths());
  }
  append(findings, check_directives(upload, board ? &*board : nullptr));
  append(findings, check_architectures(upload, board ? &*board : nullptr));
  if (unknown_board) std::rethrow_exception(unknown_board);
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
