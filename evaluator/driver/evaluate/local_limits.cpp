#include "driver/evaluate/local_limits.h"

#include <functional>
#include <regex>

#include "boards/image.h"
#include "driver/machine/installation.h"
#include "driver/plan/submission_outline.h"
#include "support/text.h"

namespace kettle {
namespace {

using Limit = std::optional<std::string>;

/// The pattern's first group, where it first matches.
std::optional<std::string> find(const std::string& text, const char* pattern) {
  std::smatch match;
  if (!std::regex_search(text, match, std::regex(pattern))) return std::nullopt;
  return match[1];
}

/// What a board has, if this machine lacks it.
Limit find_lack(const Plan& plan, const std::string& error) {
  if (plan.target.empty()) return std::nullopt;
  const std::optional<Image> image = find_image(installation().task_specs, plan.target);
  const fs::path folder = plan.source.absolute_path().parent_path();
  const auto lack = [&](const char* noun, const std::string& name, auto is_in) -> Limit {
    std::error_code ignored;
    const bool is_beside =
        fs::exists(folder / name, ignored) || fs::exists(folder / (name + ".py"), ignored);
    if (image ? !std::invoke(is_in, *image, name) : is_beside) return std::nullopt;
    return fmt::format("it needs the {} {}, which is not installed here. {}", noun, name,
                       image ? "The board has it" : "Whether the board has it is not known");
  };
  // This machine has all of torch and Triton, so a part that is missing is misspelt.
  if (const auto name = find(error, R"(No module named '(?!torch\.|triton\.|numpy\.)(\w{1,99}))")) {
    return lack("Python module", *name, &Image::has_module);
  }
  // Likewise for torch's headers, and C++'s.
  if (const auto name = find(
          error, R"(fatal error: (?!torch/|ATen/|c10/)([\w/-]{1,199}\.\w{1,4}): No such file)")) {
    return lack("header", *name, &Image::has_header);
  }
  if (const auto name = find(error, R"(cannot find -l([\w+.-]{1,99}))")) {
    return lack("library", *name, &Image::has_library);
  }
  return std::nullopt;
}

Limit find_old_tool(const Plan& plan, const std::string& error) {
  const int version = plan.stand_in().capability.version();
  if (find(error, R"(Unsupported gpu architecture '[a-z]+_(\d{2,3})[af]?')") ==
      std::to_string(version)) {
    return fmt::format("this machine's nvcc is too old to build for sm_{}", version);
  }
  if (find(error, R"(No such file or directory: '[^']{0,999}(nvcc)')")) {
    return "it needs nvcc, which was not found: install the CUDA Toolkit, or set CUDA_HOME";
  }
  if (plan.source.language == Language::Python && error.find("SyntaxError") != std::string::npos &&
      outline_submission(plan.source.path, plan.source.text).needs_newer_python) {
    return "it has syntax that the board's Python can read, and this machine's older one cannot";
  }
  return std::nullopt;
}

Limit find_other_gpu(const Plan& plan, const std::string& error) {
  if (!plan.gpu || plan.runs_on_target()) return std::nullopt;
  const BoardGpu target = plan.stand_in();
  const auto asked = find(error, R"(shared memory, Required: (\d{1,9}))");
  const bool fits_there = asked && std::stoi(*asked) <= target.shared_bytes;
  const bool is_newer =
      Capability{plan.gpu->major, plan.gpu->minor}.version() < target.capability.version() &&
      find(error, R"((requires|not supported on) \.target)");
  if (!fits_there && !is_newer) return std::nullopt;
  return fmt::format("it is for {}, and needs {} than this {} has", target.model,
                     fits_there ? "more shared memory" : "newer instructions", plan.gpu->name);
}

}  // namespace

Limit find_local_limit(const Plan& plan, const std::string& error) {
  for (const auto look : {find_lack, find_old_tool, find_other_gpu}) {
    if (Limit limit = look(plan, error)) return limit;
  }
  return std::nullopt;
}

bool may_be_the_cpus(const std::string& error) {
  return asks_for_a_gpu(error) ||
         find(lower_case(error),
              "(interpretererror|assertionerror|not ?implemented|out of memory|allocate memory)");
}

bool asks_for_a_gpu(const std::string& error) {
  const bool is_compilers =
      find(error, "(load_inline failed|Error building|build failed)").has_value();
  return !is_compilers && find(lower_case(error), "(cuda|gpu)");
}

}  // namespace kettle
