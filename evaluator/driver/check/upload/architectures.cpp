#include <algorithm>
#include <regex>

#include <fmt/ranges.h>

#include "boards/directives.h"
#include "driver/check/upload/rules.h"
#include "support/text.h"

namespace kettle {
namespace {

/// std::regex recurses on each character, and no list of flags is longer than this.
constexpr std::size_t max_scanned_length = 2000;

/// Code that a build flag asks for.
struct Target {
  int line = 0;
  /// As in sm_90.
  int version = 0;
  /// "a" for that very architecture alone, "f" for its family, or empty.
  std::string suffix;
  bool has_ptx = false;

  bool runs_on(Capability gpu) const {
    const int own = gpu.version();
    if (suffix == "a") return own == version;
    return own >= version && (gpu.major == version / 10 || (has_ptx && suffix.empty()));
  }
};

struct Targets {
  std::vector<Target> named;
  /// Whether some flag leaves the choice to the machine.
  bool is_open = false;

  bool run_on(Capability gpu) const {
    const auto runs = [&](const Target& target) { return target.runs_on(gpu); };
    return is_open || named.empty() || std::ranges::any_of(named, runs);
  }
};

template <typename Visit>
void for_each_match(const std::string& text, const std::regex& pattern, const Visit& visit) {
  std::for_each(std::sregex_iterator(text.begin(), text.end(), pattern), {}, visit);
}

void add_nvcc_targets(const std::string& text, int line, Targets& targets) {
  static const std::regex flag(
      R"((-arch|--gpu-architecture|\bcode)[=\s"',\[\\]+((?:(?:sm|compute)_\w*|native|all)(?:,(?:sm|compute)_\w*)*))");
  static const std::regex name(R"((sm|compute)_(\d{2,3})([af]?)\b)");
  for_each_match(text, flag, [&](const std::smatch& option) {
    const std::size_t before = targets.named.size();
    for_each_match(option[2], name, [&](const std::smatch& match) {
      const bool has_ptx = match[1] == "compute" || option[1] != "code";  // -arch embeds both.
      targets.named.push_back({line, std::stoi(match[2]), match[3], has_ptx});
    });
    targets.is_open |= targets.named.size() == before;
  });
}

void add_torch_targets(const std::string& text, int line, Targets& targets) {
  static const std::regex version(R"(\b(\d{1,2})\.(\d)([af]?)(\+PTX)?)");
  for_each_match(text, version, [&](const std::smatch& match) {
    targets.named.push_back(
        {line, (10 * std::stoi(match[1])) + std::stoi(match[2]), match[3], match[4].matched});
  });
}

Targets find_targets(const Upload& upload, const std::vector<Line>& lines) {
  Targets flags;
  Targets variable;
  for (const Line& line : lines) {
    // A native file gives its flags in a comment.
    const bool is_flag_line = !upload.is_python() && line.text.find("kettle:") != std::string::npos;
    const std::string text = (is_flag_line ? line.text : line.code).substr(0, max_scanned_length);
    if (text.find("arch") != std::string::npos || text.find("code=") != std::string::npos) {
      add_nvcc_targets(text, line.number, flags);
    }
    if (const auto at = text.find("TORCH_CUDA_ARCH_LIST"); at != std::string::npos) {
      add_torch_targets(text.substr(at), line.number, variable);
    }
  }
  // torch ignores the variable once a flag names an architecture.
  return flags.is_open || !flags.named.empty() ? flags : variable;
}

bool asks_about_the_gpu(const Line& line) {
  return line.code.find("get_device_") != std::string::npos;
}

}  // namespace

bool builds_only_for(const Upload& upload, Capability one, Capability other) {
  const std::vector<Line> lines = upload.lines();
  const Targets targets = find_targets(upload, lines);
  return targets.run_on(one) && !targets.run_on(other) &&
         std::ranges::none_of(lines, asks_about_the_gpu);
}

Findings check_architectures(const Upload& upload, const Board* board) {
  const std::vector<Line> lines = upload.lines();
  const Targets targets = find_targets(upload, lines);
  if (targets.is_open || targets.named.empty()) return {};

  std::vector<std::string> gpus = read_directives(upload.bytes).gpus;
  if (!upload.gpu.empty()) gpus = {upload.gpu};
  const bool is_named = !gpus.empty();
  if (!is_named && board) gpus = board->spec.gpus;
  std::vector<std::string> unable;
  for (const std::string& gpu : gpus) {
    const auto known = find_board_gpu(gpu);
    if (known && !targets.run_on(known->capability)) unable.push_back(gpu);
  }
  if (unable.empty()) return {};

  std::vector<std::string> names;
  for (const Target& target : targets.named) {
    const std::string name = fmt::format("sm_{}{}", target.version, target.suffix);
    if (std::ranges::find(names, name) == names.end()) names.push_back(name);
  }
  Severity severity = is_named || unable.size() == gpus.size() ? Severity::Error : Severity::Note;
  // The flag may then be in a branch that this GPU does not take.
  if (severity == Severity::Error && std::ranges::any_of(lines, asks_about_the_gpu)) {
    severity = Severity::Warning;
  }
  return {{.code = "wrong-arch",
           .severity = severity,
           .message = fmt::format("it builds only for {}, which cannot run on {}",
                                  fmt::join(names, " and "), fmt::join(unable, ", ")),
           .fix = "leave the architecture out, and it is built for the card at hand. A launch on "
                  "the wrong one fails silently unless its error is checked",
           .line = targets.named.front().line}};
}

}  // namespace kettle
