#include "cli/reporting.h"

namespace kettle {
namespace {

/// `digest_at_start` is of what was at `path` when the sweep began.
void write_best(Swept& swept, const fs::path& path, const std::string& digest_at_start,
                Reporting& reporting) {
  Console& messages = reporting.messages();
  const std::string digest = content_digest(path);
  if (!swept.has_win) {
    messages.print_note(
        fmt::format("no point was shown to be faster, so {} {}.", path.string(),
                    digest.empty() ? "gets the unchanged source" : "is left as it is"));
    if (!digest.empty()) return;
  } else if (digest != digest_at_start && !digest.empty()) {
    const fs::path beside = create_beside(fs::path(path).replace_extension(".best"),
                                          path.extension(), swept.best_source);
    messages.print_note(fmt::format("{} was saved during the sweep, so the winner is in {}.",
                                    path.string(), beside.string()));
    return;
  }
  reporting.write_product(Output::Kind::Tuned, swept.best_source, swept.result);
}

}  // namespace

ExitCode run_sweep(Options options) {
  // A shard has its parent's command line, but the files that it names are the parent's to write.
  if (!options.sweep.shard.empty())
    options.output = options.json = options.html = options.benchmark_out = "";
  const fs::path& source = options.request.file;
  const fs::path& output = options.output;
  if (!output.empty() && output.extension() != source.extension()) {
    throw UserError(ExitCode::Usage, "-o must end in {}, as the source does",
                    source.extension().string());
  }
  Reporting reporting(options, {{Output::Kind::Journal, "--journal", options.sweep.journal},
                                {Output::Kind::Tuned, "-o", output, /*may_replace=*/source}});
  const std::string digest_at_start = content_digest(output);

  Swept swept = sweep(options.request, options.sweep, reporting.terminal());
  if (!output.empty() && swept.result.outcome.passed()) {
    catch_into(swept.result, [&] { write_best(swept, output, digest_at_start, reporting); });
  }
  return reporting.finish(swept.result);
}

}  // namespace kettle
