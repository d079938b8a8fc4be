// Builds a Yaml tree from yaml-cpp's events, so that a hostile file is refused as it is read.

#include <algorithm>
#include <map>
#include <sstream>

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include "boards/yaml.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr std::size_t max_file_bytes = 1'000'000;
constexpr std::size_t max_depth = 32;

/// Each value weighs its text's length plus `value_weight`, and an alias what it stands for.
constexpr std::size_t value_weight = 16;
constexpr std::size_t max_weight = 4 * max_file_bytes;

/// What pasting from a page or a chat leaves near a syntax error, which the parser's own message
/// never names. It is only a suspect: the same characters are harmless in a description.
std::string paste_hint(const std::string& text, int error_line) {
  const std::vector<std::string_view> lines = split_lines(text);
  for (int number = std::max(1, error_line - 1);
       number <= error_line && number <= std::ssize(lines); ++number) {
    const auto hint = [&](const char* fault) {
      return fmt::format(". Line {} {}, which may be why", number, fault);
    };
    const std::string_view line = lines[number - 1];
    const std::string_view indent = line.substr(0, line.find_first_not_of(" \t"));
    if (indent.find('\t') != std::string_view::npos) return hint("is indented with a tab");
    if (line.find("\u00A0") != std::string_view::npos) return hint("has a no-break space");
    if (line.starts_with("```")) return hint("has a Markdown fence");
  }
  return {};
}

}  // namespace

class YamlBuilder final : public YAML::EventHandler {
 public:
  explicit YamlBuilder(const fs::path& file) : file_(std::make_shared<std::string>(file)) {
    root_.file_ = file_;
  }

  Yaml take_root() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    finish(start(Yaml::Kind::Null, mark, anchor));
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    Part scalar = start(Yaml::Kind::Scalar, mark, anchor);
    scalar.value.text_ = value;
    scalar.value.quoted_ = tag == "!";
    weigh(scalar.value, value.size());
    finish(std::move(scalar));
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    Part alias = start(Yaml::Kind::Null, mark, YAML::NullAnchor);
    const auto target = anchors_.find(anchor);
    if (target == anchors_.end()) throw alias.value.error("an alias refers to itself");
    weigh(alias.value, target->second.weight);
    alias.value = target->second.value;
    alias.height = target->second.height;
    finish(std::move(alias));
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open_.push_back(start(Yaml::Kind::List, mark, anchor));
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open_.push_back(start(Yaml::Kind::Map, mark, anchor));
  }

  void OnSequenceEnd() override {
    Part& list = open_.back();
    list.value.items_ = std::make_shared<std::vector<Yaml>>(std::exchange(list.children, {}));
    finish_innermost();
  }

  void OnMapEnd() override {
    Part& map = open_.back();
    map.value.entries_ =
        std::make_shared<std::vector<Yaml::Entry>>(pair_up(std::exchange(map.children, {})));
    finish_innermost();
  }

 private:
  struct Part {
    Yaml value;
    YAML::anchor_t anchor = YAML::NullAnchor;
    /// The document's weight before this value; once finished, the value's own.
    std::size_t weight = 0;
    std::size_t height = 0;
    /// Of a list or a map, until it ends.
    std::vector<Yaml> children;
  };

  Part start(Yaml::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    Part part = {.anchor = anchor, .weight = weight_};
    part.value.kind_ = kind;
    part.value.file_ = file_;
    part.value.line_ = mark.line + 1;
    require_depth(part);
    weigh(part.value, value_weight);
    return part;
  }

  void finish(Part part) {
    require_depth(part);
    part.weight = weight_ - part.weight;
    if (part.anchor != YAML::NullAnchor) anchors_[part.anchor] = part;
    if (open_.empty()) {
      root_ = std::move(part.value);
      return;
    }
    open_.back().height = std::max(open_.back().height, part.height + 1);
    open_.back().children.push_back(std::move(part.value));
  }

  void finish_innermost() {
    Part innermost = std::move(open_.back());
    open_.pop_back();
    finish(std::move(innermost));
  }

  void require_depth(const Part& part) const {
    if (open_.size() + part.height > max_depth) {
      throw part.value.error(fmt::format("it is nested more than {} levels deep", max_depth));
    }
  }

  void weigh(const Yaml& value, std::size_t weight) {
    weight_ += weight;
    if (weight_ > max_weight) throw value.error("it holds too much once aliases are expanded");
  }

  /// Turns a map's alternating keys and values into entries, in the order that PyYAML gives.
  static std::vector<Yaml::Entry> pair_up(std::vector<Yaml> items) {
    std::vector<Yaml::Entry> entries;
    std::map<std::string, std::size_t> positions;
    const auto set = [&](const std::string& key, Yaml value) {
      const auto [position, is_new] = positions.emplace(key, entries.size());
      if (is_new) entries.emplace_back(key, Yaml());
      entries[position->second].second = std::move(value);
    };
    for (std::size_t i = 0; i + 1 < items.size(); i += 2) {
      if (items[i].text() != "<<") continue;
      const Yaml& merged = items[i + 1];
      auto sources = merged.kind_ == Yaml::Kind::List ? merged.items() : std::vector{merged};
      std::ranges::reverse(sources);  // The first listed wins.
      for (const Yaml& source : sources) {
        for (const auto& [key, value] : source.entries()) set(key, value);
      }
    }
    for (std::size_t i = 0; i + 1 < items.size(); i += 2) {
      // yaml-cpp marks an empty value at whatever follows it.
      if (items[i + 1].kind_ == Yaml::Kind::Null) items[i + 1].line_ = items[i].line_;
      if (items[i].text_ != "<<") set(items[i].text_, std::move(items[i + 1]));
    }
    return entries;
  }

  std::shared_ptr<const std::string> file_;
  std::vector<Part> open_;
  std::map<YAML::anchor_t, Part> anchors_;
  std::size_t weight_ = 0;
  Yaml root_;
};

Yaml Yaml::load(const fs::path& file) {
  std::string text;
  try {
    text = read_file(file, max_file_bytes);
  } catch (const std::runtime_error& error) {
    throw UserError(ExitCode::BadSpec, "{}", error.what());
  }
  return parse(text, file);
}

Yaml Yaml::parse(const std::string& text, const fs::path& file) {
  // yaml-cpp reads UTF-16, whose bytes must be left alone, but not lines that end in CR.
  std::istringstream input(text.find('\0') == std::string::npos ? with_lf_endings(text) : text);
  YamlBuilder builder(file);
  try {
    YAML::Parser parser(input);
    parser.HandleNextDocument(builder);
    Yaml root = builder.take_root();
    if (parser.HandleNextDocument(builder)) {
      if (const Yaml extra = builder.take_root(); extra.kind_ != Kind::Null) {
        throw extra.error("a second document starts here; only one is allowed");
      }
    }
    return root;
  } catch (const YAML::Exception& error) {
    const int line = error.mark.line + 1;
    throw UserError(ExitCode::BadSpec, "{}:{}: not valid YAML: {}{}", file.string(), line,
                    error.msg, paste_hint(text, line));
  }
}

}  // namespace kettle
