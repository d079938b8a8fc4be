#include "driver/plan/device_choice.h"

#include "boards/case.h"
#include "driver/build/library_copy.h"
#include "driver/machine/torch_package.h"
#include "process/child.h"
#include "process/keeper.h"
#include "protocol/library.h"
#include "support/error.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr double slow_seconds = 60;

/// Roughly what Triton's interpreter adds for each element, at a block size of 1024.
constexpr double interpreter_nanoseconds = 1000;

/// Whether a prebuilt library wants its tensors on a GPU. If that cannot be told, its worker will
/// meet the same fault and report it.
std::optional<bool> library_needs_gpu(const Plan& plan) {
  const auto child = Child::fork([&] {
    bool needs_gpu = true;
    try {
      needs_gpu = load_library(LibraryCopy(plan.source).path()).device_type == KETTLE_CUDA;
    } catch (const UserError& error) {
      if (std::string_view(error.what()).find("libcuda.so") == std::string_view::npos) throw;
    }
    return Channel(Fd(child_channel_fd)).send(needs_gpu ? "cuda" : "cpu") ? 0 : 1;
  });
  const auto answer = child->read_line(Deadline(plan.timeout(plan.request.phases.front())));
  return answer ? std::optional(*answer == "cuda") : std::nullopt;
}

std::optional<bool> needs_gpu(const Plan& plan) {
  switch (plan.source.language) {
    case Language::Cuda: return true;
    case Language::Cpp: return false;
    case Language::Library: return library_needs_gpu(plan);
    case Language::Python: return std::nullopt;
  }
  return std::nullopt;
}

/// The N of `cuda:N`; unset for the CPU.
std::optional<std::size_t> parse_device(const std::string& device) {
  if (device == "cpu") return std::nullopt;
  if (device.empty() || device == "cuda") return 0;
  const auto index = device.starts_with("cuda:") ? parse_integer(device.substr(5)) : std::nullopt;
  if (!index || *index < 0) {
    throw UserError(ExitCode::Usage, "--device must be cpu, cuda or cuda:N, not '{}'", device);
  }
  return *index;
}

std::string why_no_gpu(const Plan& plan, std::size_t index, bool is_host_code) {
  if (is_host_code) return fmt::format("{} is host code", plan.source.path.string());
  if (plan.survey.gpus.empty()) return plan.survey.problem;
  if (index >= plan.survey.gpus.size()) {
    return fmt::format("the visible GPUs end at cuda:{}", plan.survey.gpus.size() - 1);
  }
  if (const TorchPackage torch = installed_torch();
      !torch.version.empty() && torch.cuda_version.empty()) {
    return fmt::format("torch {} is a CPU-only build", torch.version);
  }
  return {};
}

bool mentions(const Plan& plan, std::string_view word) {
  return plan.source.language == Language::Python &&
         plan.source.text.find(word) != std::string::npos;
}

void suggest_small_case(Plan& plan, Phase phase) {
  const auto& tests = plan.board.spec.tests;
  plan.notices.push_back(fmt::format(
      "timing '{}' can take minutes on a CPU. For a quick run, pass --case \"{}\".",
      plan.cases(phase).back(), (plan.board.spec.built_in ? tests.back() : tests.front()).text));
}

void warn_if_slow(Plan& plan) {
  const Phase phase = plan.request.phases.back();
  const auto& built_in = plan.board.spec.built_in;
  if (!is_timed(phase) || !plan.board.dialect) return;
  if (!built_in) {
    if (plan.request.cases.empty() && !plan.request.is_check) suggest_small_case(plan, phase);
    return;
  }

  const double per_unit =
      built_in->cpu_nanoseconds + (plan.is_interpreted ? interpreter_nanoseconds : 0);
  double seconds = 0;
  for (const std::string& line : plan.cases(phase)) {
    Arguments arguments = parse_case(line);
    double units = 1;
    for (const std::string& factor : built_in->size_factors) {
      const auto* value = std::get_if<std::int64_t>(&arguments[factor]);
      units *= value ? static_cast<double>(*value) : 0;
    }
    seconds += units * per_unit * 1e-9 * plan.board.dialect->protocol(phase).timed.max_samples;
  }
  if (seconds >= slow_seconds) suggest_small_case(plan, phase);
}

/// On a CPU, `check` runs the timed phases for their verdicts alone.
void take_few_samples(Plan& plan) {
  if (!plan.board.dialect) return;
  Dialect& dialect = *plan.board.dialect;
  for (TimedProtocol* protocol : {&dialect.benchmark, &dialect.leaderboard}) {
    protocol->warm_up.max_samples = 1;
    protocol->timed.max_samples = dialect.stop.min_samples;
  }
}

void settle_on_cpu(Plan& plan, const std::string& reason) {
  plan.notices.push_back(fmt::format("running on the CPU{}: inputs and times are not the board's.",
                                     reason.empty() ? "" : ", since " + reason));
  if (plan.is_official) return;
  plan.is_interpreted = mentions(plan, "triton.jit");
  if (plan.is_interpreted) plan.notices.emplace_back("Triton runs under its interpreter.");
  if (mentions(plan, "torch.compile(") || mentions(plan, "@torch.compile\n")) {
    plan.notices.emplace_back("torch.compile is off: its functions run eagerly.");
  }
  if (plan.request.is_check) take_few_samples(plan);
  warn_if_slow(plan);
}

}  // namespace

void choose_device(Plan& plan) {
  const std::optional<std::size_t> index = parse_device(plan.request.device);
  const std::optional<bool> wants_gpu = needs_gpu(plan);
  plan.needs_gpu = wants_gpu == true;

  std::string reason;
  if (index) {
    plan.survey = survey_gpus();
    reason = why_no_gpu(plan, *index, wants_gpu == false);
    if (reason.empty()) {
      plan.gpu = plan.survey.gpus[*index];
      return;
    }
    if (!plan.request.device.empty()) {
      throw UserError(ExitCode::Usage, "cannot run on {}: {}", plan.request.device, reason);
    }
  }
  if (!plan.needs_gpu) {
    settle_on_cpu(plan, reason);
  } else if (!reason.empty()) {
    plan.notices.push_back(fmt::format("there is no GPU to run on, since {}.", reason));
  }
}

}  // namespace kettle
