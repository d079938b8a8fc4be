#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "driver/check/upload/rules.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr std::string_view banned = "stream";
constexpr std::size_t max_listed_lines = 30;
constexpr std::size_t max_shown_word = 60;

/// From the most harmless to the least.
enum class Use : std::uint8_t { Comment, Name, CurrentQueue, OtherQueue };

template <std::size_t count>
bool has_any(std::string_view word, const std::array<const char*, count>& parts) {
  return std::ranges::any_of(parts, [&](const char* part) { return word.find(part) != word.npos; });
}

/// `before` is the line's code up to the word.
Use use_of(std::string_view word, std::string_view before) {
  constexpr std::array other_queue = {
      "StreamCreate",         "StreamWaitEvent", "StreamPerThread", "StreamBeginCapture",
      "StreamGuard",          "StreamContext",   "ExternalStream",  "getStreamFrom",
      "setCurrentCUDAStream", "wait_stream",     "record_stream",   "set_stream"};
  constexpr std::array current_queue = {"CUDAStream",  "cudaStream",     "CUstream",
                                        "cuStream",    "current_stream", "default_stream",
                                        "cuda_stream", "SetStream",      "CurrentStream"};
  const bool is_torch_queue =
      word == "Stream" || (word == banned && before.ends_with("torch.cuda."));
  if (is_torch_queue || has_any(word, other_queue)) return Use::OtherQueue;
  return has_any(word, current_queue) ? Use::CurrentQueue : Use::Name;
}

struct Occurrence {
  int line = 0;
  std::string word;
  Use use = Use::Comment;
};

std::optional<Occurrence> worst_in(const Line& line) {
  std::optional<Occurrence> worst;
  const std::string lowered = lower_case(line.text);
  for (auto at = lowered.find(banned); at != lowered.npos;) {
    const std::string_view word = word_at(line.text, at);
    const auto start = static_cast<std::size_t>(word.data() - line.text.data());
    const Use use = line.code[at] == ' '
                        ? Use::Comment
                        : use_of(word, std::string_view(line.code).substr(0, start));
    if (!worst || use > worst->use) worst = {line.number, std::string(word), use};
    at = lowered.find(banned, start + word.size());
  }
  return worst;
}

Finding describe(const Occurrence& occurrence) {
  const auto finding = [&](const char* meaning, const char* fix) {
    return Finding{
        .code = "banned-word",
        .message = fmt::format("the server refuses the letters '{}' anywhere. '{}' {}", banned,
                               occurrence.word.substr(0, max_shown_word), meaning),
        .fix = fix,
        .line = occurrence.line};
  };
  switch (occurrence.use) {
    case Use::Comment: return finding("is in a comment, and harmless", "reword it");
    case Use::Name:
      return finding("is only a name, and harmless", "reword it, or remove what it belongs to");
    case Use::CurrentQueue:
      return finding("names a CUDA stream, though it starts no work on another",
                     "leave the argument out: on the board the current one is CUDA's default");
    case Use::OtherQueue: break;
  }
  return finding("is real use of another CUDA stream, which the board forbids",
                 "do all the work on the default one. Disguising the word gets you disqualified");
}

}  // namespace

Findings find_banned_word(const std::vector<Line>& lines) {
  std::vector<Occurrence> occurrences;
  for (const Line& line : lines) {
    if (auto occurrence = worst_in(line)) occurrences.push_back(std::move(*occurrence));
  }
  // Where other queues are in use, their names are no accident.
  const bool has_real_use = std::ranges::count(occurrences, Use::OtherQueue, &Occurrence::use) > 0;
  Findings findings;
  for (Occurrence& occurrence : occurrences) {
    if (findings.size() == max_listed_lines) {
      findings.back().message +=
          fmt::format(". So do {} more lines", occurrences.size() - findings.size());
      break;
    }
    const bool may_be_queue = occurrence.use == Use::CurrentQueue ||
                              (occurrence.use == Use::Name && occurrence.word == banned);
    if (has_real_use && may_be_queue) occurrence.use = Use::OtherQueue;
    findings.push_back(describe(occurrence));
  }
  return findings;
}

}  // namespace kettle
