#include "driver/remote/names_in_source.h"

#include <algorithm>

#include "driver/build/source.h"
#include "support/text.h"

namespace kettle {
namespace {

using Names = std::vector<std::string>;

constexpr std::size_t max_module_name = 300;

void add_flag(std::string_view word, Names& names) {
  if (word.starts_with("-l")) {
    for (const char* ending : {".so", ".a"})
      names.push_back("lib" + std::string(word.substr(2)) + ending);
  }
  if (word.starts_with("-I") || word.starts_with("-L")) word.remove_prefix(2);
  if (!word.empty()) names.emplace_back(word);
}

/// Also takes what is between two strings, since only a parser could tell the difference.
void add_strings(std::string_view line, Names& names) {
  for (const char quote : {'"', '\''}) {
    const std::vector<std::string_view> pieces = split(line, quote);
    for (std::size_t i = 1; i + 1 < pieces.size(); ++i) {
      // Of f"{here}/kernel.cu" and of here + "/kernel.cu", the name alone.
      std::string_view name = pieces[i].substr(pieces[i].rfind('}') + 1);
      if (name.starts_with('/')) name.remove_prefix(1);
      if (name.ends_with('\\')) name.remove_suffix(1);
      add_flag(name, names);
    }
  }
}

void add_module(std::string_view dotted, Names& names) {
  if (dotted.size() > max_module_name) return;
  std::string path;
  for (const std::string_view part : split(dotted, '.')) {
    if (part.empty()) continue;
    path += part;
    names.insert(names.end(), {path + ".py", path + "/__init__.py"});
    path += '/';
  }
}

/// `statement` may go on over several lines.
void add_imports(std::string_view statement, Names& names) {
  std::string text(statement);
  std::ranges::replace_if(text, [](char c) { return c == ',' || c == '(' || c == ')'; }, ' ');
  const std::vector<std::string_view> words = split_words(text);
  const auto import = std::ranges::find(words, "import");
  if (import == words.end()) return;
  const bool is_from = import - words.begin() >= 2 && import[-2] == "from";
  const std::string package = is_from ? std::string(import[-1].substr(0, max_module_name)) : "";
  add_module(package, names);
  for (auto word = import + 1; word != words.end(); ++word) {
    if (*word == "as" || word[-1] == "as") continue;
    add_module(package + "." + std::string(word->substr(0, word->find(';'))), names);
  }
}

}  // namespace

Names names_included(std::string_view text) {
  Names names;
  for (const std::string_view line : split_lines(text)) {
    if (const std::size_t hash = line.find('#'); hash != line.npos) {
      if (const auto include = read_include(line.substr(hash))) names.push_back(include->name);
    }
    if (const std::size_t flags = line.find("kettle:"); flags != line.npos) {
      for (const std::string_view word : split_words(line.substr(flags))) add_flag(word, names);
      add_strings(line, names);
    }
  }
  return names;
}

Names names_in_python(std::string_view text) {
  Names names;
  std::string statement;
  for (const std::string_view line : split_lines(text)) {
    const std::string_view code = trim(line.substr(0, line.find('#')));
    if (!trim(line).starts_with('#')) add_strings(line, names);
    const bool is_in_brackets = !statement.empty();
    statement.append(code).append(" ");
    const bool opens = !is_in_brackets && code.starts_with("from ") && code.find('(') != code.npos;
    if ((is_in_brackets || opens) && code.find(')') == code.npos) continue;
    add_imports(statement, names);
    statement.clear();
  }
  return names;
}

}  // namespace kettle
