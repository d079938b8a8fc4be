#include "driver/pack/pack.h"

#include <algorithm>

#include "driver/build/toolchain.h"
#include "driver/check/check_upload.h"
#include "driver/check/upload/rules.h"
#include "driver/evaluate/run_command.h"
#include "driver/machine/installation.h"
#include "driver/pack/packed_text.h"
#include "driver/plan/plan.h"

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

std::optional<Request> verification_of(Request request, const Source& source,
                                       const LocalFiles& local) {
  if (!(source.language == Language::Cuda ? find_nvcc() : find_cxx())) return std::nullopt;
  request.system_includes = local.other_folders;
  return request;
}

void pack_into(const Request& request, const fs::path& output, Result& result, Packed& packed) {
  const Source source = read_native_source(request.file);
  if (output.extension() != ".py") {
    throw UserError(ExitCode::Usage, "-o must name a .py file, not {}", output.string());
  }
  const Board board =
      choose_board(request, source, Catalog(installation().task_specs, request.problems));
  result.source_hash = source.hash;
  result.board = board.name;
  require_packable(board);

  const auto is_refused = [&] {
    if (std::ranges::none_of(result.findings, &Finding::is_error)) return false;
    result.outcome = {ExitCode::Refused, "nothing was written"};
    return true;
  };
  const LocalFiles local = find_local_files(source);
  for (const LocalFile& file : local.files) result.inputs.insert(file.path);
  result.inputs.merge(board.spec.paths());
  result.findings = check_sources(request, source, local, board);
  if (is_refused()) return;

  const std::vector<std::string>& gpus = source.directives.gpus;
  const std::string text =
      packed_text(source, local,
                  {board.name, request.gpu.empty() && !gpus.empty() ? gpus.front() : request.gpu,
                   installation().include_folder, installation().launcher_folder});
  append(result.findings, check_packed(output, text));
  ask_kernel_guard(text, result);
  if (is_refused()) return;
  packed.text = text;
  packed.verification = verification_of(request, source, local);
  if (!packed.verification) return;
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
