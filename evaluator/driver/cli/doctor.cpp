#include <algorithm>

#include <fmt/ranges.h>

#include "boards/catalog.h"
#include "boards/yaml.h"
#include "cache/build_cache.h"
#include "driver/build/toolchain.h"
#include "driver/cli/commands.h"
#include "driver/cli/machine_work.h"
#include "driver/cli/outputs.h"
#include "driver/machine/differences.h"
#include "driver/machine/gpus.h"
#include "driver/machine/installation.h"
#include "driver/machine/torch_package.h"
#include "driver/report/console.h"
#include "driver/worker_build/worker_build.h"
#include "driver/workers/warm_server.h"
#include "process/child.h"
#include "result/result_json.h"
#include "support/folders.h"
#include "support/json.h"
#include "support/text.h"

namespace kettle {
namespace {

void declare_doctor(CLI::App& doctor, Options& options) {
  add_problems_option(doctor, options.request);
  add_machine_option(doctor, options);
  add_json_option(doctor, options);
}

/// One row: what this machine has, what the board has, and what the difference means.
struct Check {
  std::string name;
  std::string here;
  std::string board;
  std::string advice;
};

constexpr const char* missing = "not found";

std::string package_version(const std::string& name) {
  return printed_by({installation().python, "-c",
                     "import sys, importlib.metadata as m; print(m.version(sys.argv[1]))", name});
}

void check_gpus(std::vector<Check>& checks, const Yaml& board) {
  const GpuSurvey survey = survey_gpus();
  const std::vector<std::string> models = board.texts_at("gpus");
  const std::string board_gpus = fmt::format("{}", fmt::join(models, ", "));
  if (survey.gpus.empty()) {
    checks.push_back(
        {"gpu", survey.problem, board_gpus,
         "Python and C++ run on the CPU, with other inputs and times; CUDA only compiles"});
    return;
  }
  for (const Gpu& gpu : survey.gpus) {
    const std::string spaced = replace_all(gpu.name, "-", " ");
    const auto words = split_words(spaced);
    const bool on_board = std::ranges::find_first_of(words, models) != words.end();
    checks.push_back(
        {fmt::format("cuda:{}", gpu.index),
         fmt::format("{}, sm_{}{}, {} GiB", gpu.name, gpu.major, gpu.minor, gpu.memory_bytes >> 30),
         board_gpus, on_board ? "" : "large inputs and all times differ on another model"});
  }
  const int major = survey.driver_cuda_version / 1000;
  const auto needed = parse_integer(split(installed_torch().cuda_version, '.').front());
  checks.push_back(
      {"driver", fmt::format("runs CUDA {}.{}", major, survey.driver_cuda_version % 1000 / 10), "",
       needed > major ? "too old for this torch: update it, or install a torch for its CUDA" : ""});
}

void check_python(std::vector<Check>& checks, const Yaml& board) {
  const Installation& parts = installation();
  const std::string python =
      printed_by({parts.python, "-c", "import platform; print(platform.python_version())"});
  checks.push_back(
      {"python", fmt::format("{} ({})", python.empty() ? missing : python, parts.python.string()),
       board.at("python").text(), difference_in_python(python, board.at("python").text())});

  const TorchPackage torch = installed_torch();
  checks.push_back({"torch", torch.version.empty() ? missing : torch.version,
                    board.at("torch").text(), difference_in_torch(torch, board)});
  const auto [worker, obstacle] = describe_worker(torch);
  checks.push_back({"worker", worker, "", obstacle});

  const auto check_package = [&](const char* name, const char* need) {
    const std::string version = package_version(name);
    checks.push_back({name, version.empty() ? missing : version, "",
                      version.empty() ? fmt::format("{}: pip install {}", need, name) : ""});
  };
  check_package("triton", "Triton submissions need it");
  Check& triton = checks.back();
  triton.board = board.at("triton").text();
  if (triton.advice.empty()) triton.advice = difference_in_triton(triton.here, triton.board);
  check_package("numpy", "Triton's interpreter and many boards need it");

  auto ninja = find_program("ninja");
  if (!ninja) ninja = find_program(parts.python.parent_path() / "ninja");
  checks.push_back({"ninja", ninja.value_or(missing), "",
                    ninja ? "" : "load_inline needs it: pip install ninja"});
}

void check_compilers(std::vector<Check>& checks, const Yaml& board) {
  Check cuda = {"nvcc", missing, board.at("cuda").text(),
                ".cu files and load_inline need the CUDA Toolkit"};
  if (const auto nvcc = find_nvcc()) {
    const std::string about = printed_by({*nvcc, "--version"});
    const std::size_t start = about.find(", V");
    const std::string version = start == std::string::npos ? "?" : about.substr(start + 3);
    cuda.here = fmt::format("{} ({})", split(version, '\n').front(), nvcc->string());
    cuda.advice = difference_in_toolkit(cuda.here, cuda.board);
  }
  checks.push_back(cuda);

  const auto cxx = find_cxx();
  checks.push_back(
      {"c++",
       cxx ? fmt::format("{} ({})", printed_by({*cxx, "-dumpversion"}), cxx->string()) : missing,
       "", cxx ? "" : "the worker's build and native submissions need one: install g++"});
}

void check_state(std::vector<Check>& checks, const fs::path& problems) {
  try {
    const std::size_t count = Catalog(installation().task_specs, problems).names().size();
    checks.push_back(
        {"boards", std::to_string(count), "",
         problems.empty() ? "for the others, and the official engine, set KETTLE_PROBLEMS" : ""});
  } catch (const UserError& error) {
    checks.push_back({"boards", "unreadable", "", error.what()});
  }

  const BuildCache cache = BuildCache::standard();
  const BuildCache::Usage usage = cache.usage();
  checks.push_back({"cache",
                    fmt::format("{} builds, {} of {} MiB ({})", usage.entries, usage.bytes >> 20,
                                cache.limit().bytes >> 20, cache.folder().string()),
                    "", ""});
  try {
    usable_cache_folder("builds");
  } catch (const UserError& error) {
    checks.back().advice = error.what();
  }
}

std::vector<ServerStatus> check_servers(std::vector<Check>& checks) {
  std::vector<ServerStatus> servers;
  try {
    servers = list_servers();
    if (servers.empty()) checks.push_back({"warm", "no workers; the next run starts them", "", ""});
  } catch (const std::runtime_error& error) {
    checks.push_back({"warm", "unavailable", "", error.what()});
  }
  for (const auto& [kind, pid, spares] : servers) {
    checks.push_back(
        {"warm", fmt::format("{}: {} spare workers, pid {}", kind, spares, pid), "", ""});
  }
  return servers;
}

ExitCode run_doctor(const Options& options) {
  const Outputs outputs({{Output::Kind::Json, "--json", options.json}}, {});
  Json document = Json::parse(ask_machine(Work::Kind::Doctor, options));
  document["machine"] = or_null(options.request.machine);
  Console out(stdout);
  for (const Json& check : outputs.uses_stdout() ? Json() : document.at("checks")) {
    const auto text = [&](const char* key) { return check.at(key).get<std::string>(); };
    const std::string on_board = text("board");
    const std::string advice = text("advice");
    out.print_line(out.styled(Style::Bold, fmt::format("{:8}", text("name"))) +
                   printable(text("here")) +
                   (on_board.empty() ? "" : out.styled(Style::Dim, "; the board has " + on_board)));
    for (const std::string_view line : split_lines(advice)) {
      out.print_line("        " + out.styled(Style::Caution, printable(line)));
    }
  }
  outputs.write(Output::Kind::Json, to_text(document, 2) + '\n');
  return ExitCode::Pass;
}

}  // namespace

std::string examine_machine(const Request& request) {
  const Yaml board = Yaml::load(installation().task_specs / "runners.yml");
  std::vector<Check> checks;
  check_gpus(checks, board);
  check_python(checks, board);
  check_compilers(checks, board);
  check_state(checks, request.problems);
  const std::vector<ServerStatus> servers = check_servers(checks);

  Json document = {
      {"schema", json_schema_version}, {"checks", Json::array()}, {"servers", Json::array()}};
  for (const auto& [name, here, on_board, advice] : checks) {
    document["checks"].push_back(
        {{"name", name}, {"here", here}, {"board", on_board}, {"advice", advice}});
  }
  for (const auto& [kind, pid, spares] : servers) {
    document["servers"].push_back({{"kind", kind}, {"pid", pid}, {"spares", spares}});
  }
  return to_text(document);
}

void add_doctor(Commands& commands) {
  commands.add("doctor", "Compare this machine with the board's", declare_doctor, run_doctor);
}

}  // namespace kettle
