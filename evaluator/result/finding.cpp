#include "result/finding.h"

namespace kettle {

bool have_same_cause(const Finding& one, const Finding& other) {
  const auto without_numbers = [](std::string text) {
    std::erase_if(text, [](char c) { return c >= '0' && c <= '9'; });
    return text;
  };
  return one.code == other.code && one.line == other.line && one.file == other.file &&
         without_numbers(one.fix) == without_numbers(other.fix);
}

Finding uncapturable(const std::string& does, int line, const std::string& case_line) {
  return {.code = "uncapturable",
          .message = "the board captures the call in a CUDA graph, and cannot, since it " + does,
          .fix = "keep values on the GPU, as with torch.where, and take sizes only from shapes",
          .case_line = case_line,
          .line = line};
}

}  // namespace kettle
