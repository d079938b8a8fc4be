#include "driver/report/html_fields.h"

#include "result/result.h"
#include "result/time_format.h"

namespace kettle::html {

const Value& field(const Value& object, const char* name) {
  static const Value null;
  return object.contains(name) ? object.at(name) : null;
}

std::string plain(const Value& value) {
  if (value.is_null()) return {};
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::string text(const Value& object, const char* name) {
  return escaped(plain(field(object, name)));
}

double positive(const Value& value) {
  const auto number = value.get<double>();
  if (number < 1e-30 || number > 1e30)
    throw std::runtime_error(value.dump() + " is no time, size or ratio");
  return number;
}

std::vector<std::pair<std::string, const Value*>> phases_in(const Value& runs) {
  std::vector<std::pair<std::string, const Value*>> found;
  for (const Phase phase : {Phase::Test, Phase::Benchmark, Phase::Leaderboard}) {
    if (runs.contains(name_of(phase))) found.emplace_back(name_of(phase), &runs.at(name_of(phase)));
  }
  return found;
}

std::string time(const Value& object, const char* name) {
  const Value& seconds = field(object, name);
  return seconds.is_null() ? "" : format_time(1e9 * seconds.get<double>());
}

std::string coloured(const Value& object, const char* name) {
  return fmt::format("<b class=\"{0}\">{0}</b>", text(object, name));
}

}  // namespace kettle::html
