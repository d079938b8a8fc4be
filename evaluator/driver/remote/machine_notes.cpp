#include "driver/remote/machine_notes.h"

#include <ranges>

#include "driver/remote/messages.h"
#include "support/digest.h"
#include "support/folders.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr std::size_t most_noted = 2 * Parcel::max_files;

fs::path note_file(const char* kind, const std::string& subject) {
  return cache_folder() / "machines" / fmt::format("{}.{}", digest(subject), kind);
}

/// Each item ends with a NUL, which no path holds.
template <typename Item>
std::set<Item> read_note(const fs::path& file) {
  const std::string text = try_read_file(file).value_or("");
  std::set<Item> items;
  for (const std::string_view item : split(text, '\0')) {
    if (!item.empty()) items.emplace(item);
  }
  return items;
}

template <typename Item>
void add_to_note(const fs::path& file, const std::set<Item>& news) try {
  std::set<Item> items = read_note<Item>(file);
  if (std::ranges::includes(items, news)) return;
  if (items.size() > most_noted) items.clear();
  items.insert(news.begin(), news.end());
  std::string text;
  for (const Item& item : items) text += std::string(item) + '\0';
  fs::create_directories(file.parent_path());
  replace_file(file, text);
} catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): a note only saves time.
}

fs::path installation_note(const Machine& machine) {
  return data_folder() / "installed" / spoken_version() / identity_of(machine);
}

}  // namespace

std::set<std::string> digests_sent_to(const Machine& machine) {
  return read_note<std::string>(note_file("sent", identity_of(machine)));
}

void note_digests_sent(const Machine& machine, const std::set<std::string>& digests) {
  add_to_note(note_file("sent", identity_of(machine)), digests);
}

std::set<fs::path> files_opened_by(const fs::path& submission) {
  return read_note<fs::path>(note_file("opened", fs::absolute(submission)));
}

void note_files_opened(const fs::path& submission, const std::set<fs::path>& files) {
  add_to_note(note_file("opened", fs::absolute(submission)), files);
}

std::optional<std::string> installed_program(const Machine& machine) try {
  return try_read_file(installation_note(machine));
} catch (const UserError&) {  // There is no home.
  return std::nullopt;
}

void note_installed_program(const Machine& machine, const std::string& program) {
  fs::create_directories(installation_note(machine).parent_path());
  replace_file(installation_note(machine), program);
}

void forget_installed_program(const Machine& machine) {
  fs::remove(installation_note(machine));
}

}  // namespace kettle
