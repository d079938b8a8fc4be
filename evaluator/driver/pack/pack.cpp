#include "driver/pack/pack.h"

#include <algorithm>

#include "driver/check/check_upload.h"
#include "driver/check/time_findings.h"
#include "driver/check/upload/rules.h"
#include "driver/evaluate/local_limits.h"
#include "driver/evaluate/run_command.h"
#include "driver/machine/installation.h"
#include "driver/pack/packed_text.h"
#include "driver/plan/python_scripts.h"
#include "driver/plan/target.h"
#include "driver/workers/native_engine.h"

namespace kettle {
namespace {

Source read_native_source(const fs::path& file) {
  Source source = read_source(file);
  if (source.language == Language::Python) {
    throw UserError(ExitCode::Usage, "{} is Python already: try `kettle check` on it",
                    file.string());
  }
  if (source.language == Language::Library) {
    throw UserError(ExitCode::Usage, "a library cannot be packed: give its .cu source");
  }
  return source;
}

void require_packable(const Board& board) {
  if (board.uses_graphs()) {
    throw UserError(ExitCode::Refused,
                    "nothing can be packed for {}: it captures a CUDA graph, which would miss a "
                    "packed file's launches on the default queue",
                    board.name);
  }
  if (board.dialect && !board.runs_natively()) {
    throw UserError(ExitCode::Refused, "nothing can be packed for {}: {}", board.name,
                    board.why_official());
  }
}

/// What the source and its headers would bring into the upload. Its name and board stay behind.
Findings check_sources(const Request& request, const Source& source, const LocalFiles& local,
                       const Board& board) {
  const Upload upload = {"submission.cu", source.text, "", request.gpu};
  Findings findings = check_file(upload);
  append(findings, find_banned_word(upload.lines()));
  append(findings, check_directives(upload, &board));
  append(findings, check_architectures(upload, &board));
  append(findings, check_headers(local));
  std::erase_if(findings,
                [](const Finding& finding) { return finding.severity == Severity::Note; });
  return findings;
}

/// Names and flags reach the packed file too, and it may be too large.
Findings check_packed(const fs::path& output, const std::string& text) {
  const Upload upload = {output, text};
  Findings findings = check_file(upload);
  append(findings, find_banned_word(upload.lines()));
  for (Finding& finding : findings) finding.line = 0;  // Of a file that will not exist.
  return findings;
}

/// Builds and links it for that GPU. Without a compiler, or a header that the board has, the
/// outcome is `not-run`.
void build_for(const std::string& gpu, const Request& request, const Source& source,
               const Board& board, Result& result) {
  const Plan plan = {.request = request, .source = source, .board = board, .target = gpu};
  catch_into(result, [&] {
    const BuildCache cache = BuildCache::standard();
    const Build build = build_submission(plan, source, cache);
    cache.trim();
    append(result.findings, judge_build_time(build.cold_seconds));
    if (build.outcome.passed()) return;
    const auto limit = find_local_limit(plan, build.compilation.compiler.err);
    result.outcome = limit ? Outcome{ExitCode::NotRun, *limit} : build.outcome;
    result.phases.push_back({.outcome = result.outcome, .compilation = build.compilation});
  });
}

void pack_into(const Request& request, const fs::path& output, Result& result, Packed& packed) {
  const Source source = read_native_source(request.file);
  if (output.extension() != ".py") {
    throw UserError(ExitCode::Usage, "-o must name a .py file, not {}", output.string());
  }
  const Board board = choose_board(request, source, open_catalog(request.problems));
  const std::string gpu = choose_target(request, source.directives, board);
  result.source_hash = source.hash;
  result.board = board.name;
  require_packable(board);
  if (source.language == Language::Cuda && is_amd_gpu(gpu)) {
    throw UserError(ExitCode::Refused,
                    "nothing can be packed for {}: it is AMD's, and runs no CUDA", gpu);
  }

  const auto is_refused = [&] {
    if (std::ranges::none_of(result.findings, &Finding::is_error)) return false;
    const bool is_only_lacking = std::ranges::all_of(result.findings, [](const Finding& finding) {
      return !finding.is_error() || finding.code == "missing-dependency";
    });
    result.outcome = {is_only_lacking ? ExitCode::Risky : ExitCode::Refused, "nothing was written"};
    return true;
  };
  const LocalFiles local = find_local_files(source);
  for (const LocalFile& file : local.files) result.inputs.insert(file.path);
  result.inputs.merge(board.spec.paths());
  result.findings = check_sources(request, source, local, board);
  if (is_refused()) return;

  const std::string text =
      packed_text(source, local,
                  {board.name, gpu, installation().include_folder, installation().launcher_folder});
  check_native_dependencies(local, board.spec, gpu, result);
  append(result.findings, check_deadline(board));
  append(result.findings, check_packed(output, text));
  ask_kernel_guard(text, result);
  if (is_refused()) return;
  build_for(gpu, request, source, board, result);
  if (result.outcome.passed() || result.outcome.code == ExitCode::NotRun) packed.text = text;
  if (!result.outcome.passed()) return;
  packed.verification = request;
  packed.verification->system_includes = local.other_folders;
  packed.verification->file = output;
  packed.verification->bytes = text;
}

}  // namespace

Packed pack(const Request& request, const fs::path& output, Observer& observer) {
  Packed packed;
  packed.result = run_command("pack", request.file, observer, [&](Observer&, Result& result) {
    pack_into(request, output, result, packed);
  });
  return packed;
}

}  // namespace kettle
