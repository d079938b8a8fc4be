#include "boards/yaml.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include "support/text.h"

namespace kettle {
namespace {

/// An integer in any spelling of YAML 1.1 but base 60: 1_000, 0x10, 0b11, 017.
std::optional<std::int64_t> yaml_integer(const std::string& text) {
  if (text.starts_with('_')) return std::nullopt;
  const std::string plain = replace_all(text, "_", "");
  std::string_view digits = plain;
  const bool negative = digits.starts_with('-');
  if (negative || digits.starts_with('+')) digits.remove_prefix(1);

  int base = digits.starts_with('0') ? 8 : 10;
  if (digits.starts_with("0x") || digits.starts_with("0b")) {
    base = digits[1] == 'x' ? 16 : 2;
    digits.remove_prefix(2);
  }
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  if (error != std::errc() || end != digits.end() || digits.starts_with('-')) return std::nullopt;
  return negative ? -value : value;
}

std::optional<bool> yaml_boolean(const std::string& text) {
  const std::string word = lower_case(text);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  return std::nullopt;
}

}  // namespace

const std::string& Yaml::text() const {
  if (kind_ != Kind::Scalar) throw error("expected a single value");
  return text_;
}

std::int64_t Yaml::integer() const {
  if (const auto value = yaml_integer(text())) return *value;
  throw error(fmt::format("expected a whole number, not '{}'", text_));
}

double Yaml::positive_number() const {
  double value = 0;
  if (const auto whole = yaml_integer(text())) {
    value = static_cast<double>(*whole);
  } else if (const char* end = text_.data() + text_.size();
             std::from_chars(text_.data(), end, value).ptr != end) {
    value = 0;
  }
  if (!std::isfinite(value) || value <= 0) {
    throw error(fmt::format("expected a number above zero, not '{}'", text_));
  }
  return value;
}

bool Yaml::boolean() const {
  if (const auto value = yaml_boolean(text())) return *value;
  throw error(fmt::format("expected true or false, not '{}'", text_));
}

const std::vector<Yaml>& Yaml::items() const {
  if (kind_ != Kind::List) throw error("expected a list");
  return *items_;
}

const std::vector<Yaml::Entry>& Yaml::entries() const {
  if (kind_ != Kind::Map) throw error("expected 'key: value' pairs");
  return *entries_;
}

const Yaml* Yaml::find(std::string_view key) const {
  const auto entry = std::ranges::find(entries(), key, &Entry::first);
  return entry == entries_->end() || entry->second.kind_ == Kind::Null ? nullptr : &entry->second;
}

const Yaml& Yaml::at(std::string_view key) const {
  if (const Yaml* value = find(key)) return *value;
  throw error(fmt::format("'{}' is missing", key));
}

std::vector<std::string> Yaml::texts_at(std::string_view key) const {
  std::vector<std::string> texts;
  if (const Yaml* list = find(key)) {
    for (const Yaml& item : list->items()) texts.push_back(item.text());
  }
  return texts;
}

std::string Yaml::python_text() const {
  if (kind_ == Kind::List) {
    std::string joined;
    for (const Yaml& item : *items_) joined += (joined.empty() ? "" : ", ") + item.python_text();
    return "[" + joined + "]";
  }
  if (kind_ == Kind::Null) throw error("a value is missing");
  if (quoted_) return text();
  if (const auto number = yaml_integer(text())) return std::to_string(*number);
  if (const auto flag = yaml_boolean(text_)) return *flag ? "True" : "False";
  return text_;
}

UserError Yaml::error(std::string_view message) const {
  return {ExitCode::BadSpec, "{}:{}: {}", *file_, line_, message};
}

void require_format(const Yaml& version, std::int64_t newest) {
  if (version.integer() < 1 || version.integer() > newest) {
    throw version.error(fmt::format("this Kettle reads format {}, not format {}: upgrade Kettle",
                                    newest, version.integer()));
  }
}

}  // namespace kettle
