#include "driver/machine/differences.h"

#include <fmt/ranges.h>

#include "support/lists.h"
#include "support/text.h"

namespace kettle {
namespace {

/// Those that it starts with: 2, 12 and 0 of "2.12.0+cu130".
std::vector<std::int64_t> numbers_of(std::string_view version) {
  std::vector<std::int64_t> numbers;
  for (const auto piece : split(version.substr(0, version.find_first_not_of("0123456789.")), '.')) {
    append(numbers, parse_integer(piece));
  }
  return numbers;
}

std::string difference(const std::string& here, const std::string& board, const char* if_older,
                       const char* if_newer) {
  std::vector<std::int64_t> ours = numbers_of(here);
  const std::vector<std::int64_t> boards = numbers_of(board);
  if (ours.empty()) return {};
  ours.resize(boards.size());
  if (ours == boards) return {};
  return ours < boards ? fmt::format("older than the board's: {}", if_older)
                       : fmt::format("newer than the board's: {}", if_newer);
}

}  // namespace

std::string difference_in_python(const std::string& here, const std::string& board) {
  return difference(here, board, "a file with newer syntax cannot run here",
                    "syntax and modules that work here may be missing there");
}

std::string difference_in_triton(const std::string& here, const std::string& board) {
  return difference(here, board, "kernels compile to other code, and newer features are missing",
                    "kernels compile to other code, and may use features that the board lacks");
}

std::string difference_in_toolkit(const std::string& here, const std::string& board) {
  return difference(here, board, "kernels compile to other code, and newer PTX may be refused",
                    "kernels compile to other code, and may use PTX that the board refuses");
}

std::string difference_in_torch(const TorchPackage& torch, const Yaml& board) {
  if (torch.version.empty()) return find_missing_torch();
  const char* const effect =
      "its own operations can differ in speed, rounding and what they accept";
  std::vector<std::string> lines = {
      difference(torch.version, board.at("torch").text(), effect, effect)};

  const std::string boards_cuda = board.at("torch_cuda").text();
  if (torch.cuda_version.empty()) {
    lines.emplace_back("a CPU-only build, so nothing runs on a GPU");
  } else if (torch.cuda_version != boards_cuda) {
    lines.push_back(
        fmt::format("built for CUDA {}, and the board's for {}: cuBLAS and cuDNN differ",
                    torch.cuda_version, boards_cuda));
  }
  append(lines, warn_of_untested_torch(torch.version));
  std::erase(lines, "");
  return fmt::format("{}", fmt::join(lines, "\n"));
}

}  // namespace kettle
