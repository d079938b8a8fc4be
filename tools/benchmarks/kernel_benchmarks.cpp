// Times floors, libraries and the kernels in submissions/ on each board's ranked case, under the
// board's flush and timer. Arguments of the form BOARD=FILE replace that list. See
// docs/kernels.md.

#include <list>
#include <map>

#include <ATen/Context.h>
#include <benchmark/benchmark.h>

#include "boards/catalog.h"
#include "driver/build/build.h"
#include "driver/build/toolchain.h"
#include "driver/machine/gpus.h"
#include "driver/machine/installation.h"
#include "worker/harness/native_submission.h"
#include "worker/harness/torch_timer.h"
#include "worker/tasks/built_in/references.h"

namespace kettle {
namespace {

constexpr int exit_skipped = 77;

struct Entry {
  std::string board;
  std::string name;
  /// Empty for the board's reference.
  fs::path file;
  /// Empty for the ranked case.
  std::string case_line;
};

fs::path project_folder() {
  return KETTLE_SOURCE_FOLDER;
}

std::vector<Entry> standard_entries(const Catalog& catalog) {
  const fs::path floor = project_folder() / "tools/benchmarks/baselines/floor.cu";
  const fs::path cub = project_folder() / "tools/benchmarks/baselines/cub.cu";
  const auto shipped = [](const std::string& board, const char* file) {
    return project_folder() / "submissions" / board / file;
  };
  const std::string contended = "size: 10485760; seed: 8841; contention: 90";
  std::vector<Entry> entries = {
      {"vectorsum_v2", "floor", floor},
      {"vectorsum_v2", "CUB", cub},
      {"prefixsum_v2", "floor", floor},
      {"prefixsum_v2", "CUB", cub},
      {"vectoradd_v2", "floor", floor},
      {"grayscale_v2", "floor", floor},
      {"histogram_v2", "floor", floor},
      {"histogram_v2", "CUB", cub},
      {"histogram_v2", "CUB_contended", cub, contended},
      {"histogram_v2", "tuned_contended", shipped("histogram_v2", "tuned.cu"), contended},
      {"sort_v2", "CUB", shipped("sort_v2", "starter.cu")},
      {"matmul_v2", "cuBLAS", shipped("matmul_v2", "starter.cu")}};
  for (const std::string& board : catalog.names()) {
    entries.push_back({board, "reference"});
    entries.push_back({board, "tuned", shipped(board, "tuned.cu")});
  }
  std::ranges::stable_sort(entries, {}, &Entry::board);
  return entries;
}

class Bench {
 public:
  Bench(const Catalog& catalog, Gpu gpu) : catalog_(catalog), gpu_(std::move(gpu)) {}

  /// Builds its file now, since a process that has started CUDA should not fork compilers.
  void add(const Entry& entry) {
    const Board board = catalog_.find(entry.board);
    if (!board.dialect || !board.spec.built_in) throw std::logic_error("the board is not built in");
    const Reference& task = find_reference(board.spec.built_in->reference);
    const std::string line =
        entry.case_line.empty() ? board.spec.benchmarks.back().text : entry.case_line;
    Submission* submission = entry.file.empty() ? nullptr : &prepare(entry.file);
    const bool is_checked = entry.name != "floor";
    const std::int64_t flush_bytes = board.dialect->flush.bytes;
    benchmark::RegisterBenchmark((entry.board + "/" + entry.name).c_str(),
                                 [=, this, &task](benchmark::State& state) {
                                   const Inputs& inputs = inputs_of(task, line);
                                   if (!submission)
                                     return time_reference(state, task, inputs, flush_bytes);
                                   submission->load();
                                   submission->bind(inputs);
                                   time(state, flush_bytes, [&] { submission->call(); });
                                   if (is_checked) check(state, task, inputs, *submission);
                                 })
        ->UseManualTime()
        ->Unit(benchmark::kMicrosecond);
  }

 private:
  Submission& prepare(const fs::path& file) {
    const Source source = read_source(file);
    std::string library = source.absolute_path();
    if (source.language != Language::Library) {
      const BuildOptions options = {cuda_architecture({gpu_.major, gpu_.minor}),
                                    project_folder() / "evaluator/include",
                                    installation().build_tracer, server_build_seconds};
      const Build& build =
          builds_.emplace_back(build_library(source, options, BuildCache::standard()));
      if (!build.outcome.passed()) throw std::runtime_error(build.outcome.message);
      library = build.library.path();
    }
    return *submissions_.emplace_back(make_native_submission(library, device_));
  }

  const Inputs& inputs_of(const Reference& task, const std::string& line) {
    Inputs& inputs = inputs_[{&task, line}];
    if (inputs.empty()) inputs = task.generate(task.validate(parse_case(line)), device_);
    return inputs;
  }

  template <typename Work>
  void time(benchmark::State& state, std::int64_t flush_bytes, const Work& work) {
    const auto sample = [&] {
      timer_->synchronize();
      timer_->flush_and_start(flush_bytes);
      work();
      return timer_->stop() / 1e9;
    };
    sample();
    for ([[maybe_unused]] const auto iteration : state) state.SetIterationTime(sample());
  }

  /// Outside torch's deterministic mode, which would add the time to fill each new tensor.
  void time_reference(benchmark::State& state, const Reference& task, const Inputs& inputs,
                      std::int64_t flush_bytes) {
    const ReferenceSettings settings;
    at::globalContext().setDeterministicAlgorithms(false, /*warn_only=*/false);
    time(state, flush_bytes, [&] { task.reference(inputs); });
  }

  static void check(benchmark::State& state, const Reference& task, Inputs inputs,
                    Submission& submission) {
    inputs.back().fill_(-1);
    submission.call();
    inputs.back() = inputs.back().clone();  // The reference may write there.
    const Verdict verdict = task.check(inputs, submission.output());
    if (!verdict.passed()) state.SkipWithError(verdict.error.c_str());
  }

  const Catalog& catalog_;
  Gpu gpu_;
  at::Device device_ = at::Device(at::kCUDA, 0);
  std::unique_ptr<Timer> timer_ = make_timer(device_);
  std::list<Build> builds_;
  std::vector<std::unique_ptr<Submission>> submissions_;
  std::map<std::pair<const Reference*, std::string>, Inputs> inputs_;
};

int run(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  const GpuSurvey survey = survey_gpus();
  if (survey.gpus.empty()) {
    fmt::print("skipped: {}\n", survey.problem);
    return exit_skipped;
  }
  const Catalog catalog(project_folder() / "task_specs", {});
  std::vector<Entry> entries;
  for (const std::string_view argument : std::span(argv + 1, argc - 1)) {
    const std::size_t equals = argument.find('=');
    if (equals == argument.npos) throw std::runtime_error("expected BOARD=FILE");
    const fs::path file = argument.substr(equals + 1);
    entries.push_back({std::string(argument.substr(0, equals)), file.stem(), file});
  }

  Bench bench(catalog, survey.gpus.front());
  for (const Entry& entry : entries.empty() ? standard_entries(catalog) : entries) bench.add(entry);
  at::globalContext().lazyInitDevice(at::kCUDA);
  benchmark::AddCustomContext("gpu", survey.gpus.front().name);
  benchmark::RunSpecifiedBenchmarks();
  return 0;
}

}  // namespace
}  // namespace kettle

int main(int argc, char** argv) {
  try {
    return kettle::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
