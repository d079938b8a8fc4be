#include "support/json_input.h"

#include <algorithm>

#include <fmt/core.h>

#include "support/text.h"

namespace kettle {
namespace {

std::runtime_error fault_at(std::string_view text, std::size_t offset, std::string_view cause) {
  const std::size_t line = split_lines(std::string(text.substr(0, offset)) + '.').size();
  return std::runtime_error(fmt::format("line {}: {}", line, cause));
}

/// Copying or printing a value recurses, and parsing takes memory for each level.
void require_shallow(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') in_string = !in_string;
    if (in_string) {
      if (c == '\\') ++at;
    } else if (c == ']' || c == '}') {
      depth = std::max(depth - 1, 0);
    } else if ((c == '[' || c == '{') && ++depth > max_json_depth) {
      throw fault_at(text, at,
                     fmt::format("it is nested more than {} levels deep", max_json_depth));
    }
  }
}

/// The library's message, without its own code and place.
std::string_view cause_of(const nlohmann::json::exception& error) {
  constexpr std::size_t longest = 200;
  std::string_view message = error.what();
  const std::size_t dash = message.find(" - ");
  return message.substr(dash == message.npos ? message.find(' ') + 1 : dash + 3, longest);
}

}  // namespace

nlohmann::json parse_stored_json(std::string_view text) {
  if (trim(without_bom(text)).empty()) throw std::runtime_error("it is empty");
  if (text.substr(0, 4).find('\0') != text.npos)
    throw std::runtime_error("it is binary or UTF-16: save it as UTF-8");
  require_shallow(text);
  try {
    return nlohmann::json::parse(text);
  } catch (const nlohmann::json::parse_error& error) {
    const bool is_cut = error.byte > text.size();
    throw fault_at(
        text, is_cut ? text.find_last_not_of("\r\n") : error.byte - 1,
        is_cut ? "it is cut short here" : fmt::format("not valid JSON: {}", cause_of(error)));
  } catch (const nlohmann::json::exception& error) {
    throw std::runtime_error(fmt::format("not valid JSON: {}", cause_of(error)));
  }
}

}  // namespace kettle
