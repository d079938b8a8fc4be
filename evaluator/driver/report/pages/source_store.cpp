#include "driver/report/pages/source_store.h"

#include <fmt/core.h>

#include "driver/report/pages/source_lines.h"
#include "support/json.h"
#include "support/text.h"

namespace kettle {
namespace {

/// With no "<", nothing in it can end its element or start a comment.
std::string inert_string(std::string_view text) {
  return replace_all(to_text(visible(text)), "<", "\\u003c");
}

std::string delta_json(std::int64_t base_index, std::string_view base, std::string_view text) {
  std::string json = fmt::format("[{}", base_index);
  for (const DeltaStep& step : line_delta(lines_of(base), lines_of(text))) {
    const auto* copied = std::get_if<CopiedLines>(&step);
    json += ',' + (copied ? fmt::format("[{},{}]", copied->first, copied->count)
                          : inert_string(std::get<std::string_view>(step)));
  }
  return json + ']';
}

}  // namespace

bool SourceStore::append(std::string& list, const std::string& item) {
  if (sources_.size() + others_.size() + item.size() > max_page_source_bytes) is_full_ = true;
  if (!is_full_) list.append(list.empty() ? "" : ",\n").append(item);
  return !is_full_;
}

std::optional<std::size_t> SourceStore::add_file(const std::string& hash,
                                                 const std::string& base_hash) {
  if (const auto known = source_by_hash_.find(hash); known != source_by_hash_.end())
    return known->second;
  auto text = is_full_ ? std::nullopt : text_with(history_, hash);
  if (!text) return std::nullopt;
  if (base_hash != last_hash_) last_text_ = text_with(history_, base_hash).value_or("");
  const auto base_index =
      base_hash.empty() ? -1 : static_cast<std::int64_t>(source_by_hash_.at(base_hash));
  if (!append(sources_, delta_json(base_index, last_text_, *text))) return std::nullopt;
  last_hash_ = hash;
  last_text_ = std::move(*text);
  return source_by_hash_.emplace(hash, source_by_hash_.size()).first->second;
}

void SourceStore::add(const PastRun& run) {
  if (runs_.contains(run.id)) return;
  Files files;
  std::string others;
  for (const auto& [name, hash] : files_by_name(history_, run)) {
    std::string& at_path = last_at_path_[fs::path(run.path) / name];
    std::string& with_name = last_with_name_[name];
    const auto index = add_file(hash, at_path.empty() ? with_name : at_path);
    if (!index) return;
    at_path = with_name = hash;
    if (name.empty()) {
      files.source = *index;
    } else {
      others += fmt::format("{}[{},{}]", others.empty() ? "" : ",", inert_string(name), *index);
    }
  }
  if (!others_by_json_.contains(others) && !append(others_, '[' + others + ']')) return;
  files.others = others_by_json_.try_emplace(others, others_by_json_.size()).first->second;
  runs_.emplace(run.id, files);
}

std::optional<SourceStore::Files> SourceStore::files_of(std::int64_t id) const {
  const auto found = runs_.find(id);
  return found == runs_.end() ? std::nullopt : std::optional(found->second);
}

std::string SourceStore::html() const {
  return fmt::format(
      "<script type=\"application/json\" "
      "id=\"files\">{{\"sources\":[{}],\n\"others\":[{}]}}</script>\n",
      sources_, others_);
}

}  // namespace kettle
