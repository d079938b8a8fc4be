#include "driver/cli/commands.h"
#include "driver/cli/reporting.h"
#include "driver/remote/site.h"

namespace kettle {
namespace {

struct SweepCommand : Options {
  SweepOptions sweep;
};

void declare_sweep(CLI::App& command, SweepCommand& options) {
  SweepOptions& sweep = options.sweep;
  add_file(command, "A .py, .cu or .cpp submission", options.request);
  command
      .add_option("--param", sweep.parameters,
                  "A constant or macro, and its values; may be repeated")
      ->type_name("NAME=V1,V2")
      ->allow_extra_args(false)
      ->required();
  add_run_options(command, options);
  add_turn_options(command, options.request);
  command.add_flag("--per-case", sweep.is_per_case, "Find each case's winner, for a dispatcher");
  sweep.command_line = options.words;
  command.add_option("-o,--output", options.output, "Write the winning source")->type_name("FILE");
  command
      .add_option("--journal", sweep.journal,
                  "Where finished points are kept; default: in the cache")
      ->type_name("PATH")
      ->take_last();
  CLI::Option* slurm = command.add_flag("--slurm", sweep.uses_slurm, "Run as a Slurm job array");
  command.get_option("--on")
      ->description("Run there; may be repeated, to share the points")
      ->take_all()
      ->excludes(slurm);
  for (const std::string name : {"--partition", "--gres"}) {
    const auto pass_on = [name, &sweep](const std::string& value) {
      sweep.sbatch_options.push_back(fmt::format("{}={}", name, value));
    };
    command.add_option_function<std::string>(name, pass_on, "For sbatch")
        ->type_name("VALUE")
        ->needs(slurm);
  }
  command
      .add_option_function<std::vector<std::string>>(
          "--sbatch",
          [&](const std::vector<std::string>& words) { append(sweep.sbatch_options, words); },
          "Any other, as --sbatch=--time=10; may be repeated")
      ->type_name("OPTION")
      ->allow_extra_args(false)
      ->needs(slurm);
  command.add_option("--shard", sweep.shard)->group("");
  command.add_option("--snapshot", sweep.snapshot)->group("");
  command.add_option("--place", sweep.place)->group("");
}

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

ExitCode run_sweep(const SweepCommand& given) {
  SweepCommand options = given;
  // A shard has its parent's command line, but the files that it names are the parent's to write.
  if (!options.sweep.shard.empty()) {
    options.output = options.json = options.html = options.benchmark_out = "";
    options.is_logged = false;
  }
  const fs::path& source = options.request.file;
  const fs::path& output = options.output;
  if (!output.empty() && output.extension() != source.extension()) {
    throw UserError(ExitCode::Usage, "-o must end in {}, as the source does",
                    source.extension().string());
  }
  Reporting reporting(options, {{Output::Kind::Journal, "--journal", options.sweep.journal},
                                {Output::Kind::Tuned, "-o", output, /*may_replace=*/source}});
  const std::string digest_at_start = content_digest(output);

  Swept swept = Site(options.machines).sweep(options.request, options.sweep, reporting.terminal());
  if (!output.empty() && swept.result.outcome.passed()) {
    catch_into(swept.result, [&] { write_best(swept, output, digest_at_start, reporting); });
  }
  return reporting.finish(swept.result);
}

}  // namespace

void add_sweep(Commands& commands) {
  commands.add("sweep", "Find the best values for a file's constants", declare_sweep, run_sweep);
}

}  // namespace kettle
