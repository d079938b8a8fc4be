#include "driver/remote/files_used.h"

#include <climits>
#include <deque>

#include "boards/catalog.h"
#include "driver/build/source.h"
#include "driver/machine/installation.h"
#include "driver/remote/names_in_source.h"
#include "support/text.h"

namespace kettle {
namespace {

/// As in `here / "csrc" / "include" / "detail"`.
constexpr int max_folder_depth = 3;

/// Tries every name that the sources hold in every folder that they may mean.
class Search {
 public:
  explicit Search(Parcel& parcel) : parcel_(parcel) {}

  void run(const fs::path& submission) {
    take(submission, 0);
    while (!unread_.empty() || !untried_.empty()) {
      if (untried_.empty()) {
        read(unread_.front().first, *unread_.front().second);
        unread_.pop_front();
      } else {
        take(untried_.front().first, untried_.front().second);
        untried_.pop_front();
      }
    }
    for (const auto& [folder, depth] : folders_) parcel_.add(folder);
  }

  void add_folder(const fs::path& folder, int depth) {
    if (depth > max_folder_depth || !folders_.emplace(fs::canonical(folder), depth).second) return;
    for (const std::string& name : names_) try_later(folder, depth, name);
  }

 private:
  void add_name(const std::string& name) {
    if (name.size() > PATH_MAX || name.starts_with('/') || !names_.insert(name).second) return;
    for (const auto& [folder, depth] : folders_) try_later(folder, depth, name);
  }

  void try_later(const fs::path& folder, int depth, const std::string& name) {
    if (depth == 0 || !name.starts_with("..")) untried_.emplace_back(folder / name, depth + 1);
  }

  void take(const fs::path& path, int depth) {
    const std::string* bytes = parcel_.add(path);
    if (bytes && bytes->size() <= max_source_bytes) unread_.emplace_back(path, bytes);
    if (std::error_code ignored; fs::is_directory(path, ignored)) add_folder(path, depth);
  }

  void read(const fs::path& file, std::string_view text) {
    if (text.find('\0') != text.npos) return;
    const fs::path folder = fs::absolute(file).parent_path();
    for (const std::string& name : names_included(text)) {
      if (!name.starts_with('/')) untried_.emplace_back(folder / name, 1);
      add_name(name);
    }
    if (lower_case(file.extension().native()) != ".py") return;
    add_folder(folder, 0);
    if (text.find("__file__") != text.npos) add_folder(folder / "..", 1);
    for (const std::string& name : names_in_python(text)) add_name(name);
  }

  Parcel& parcel_;
  std::set<std::string> names_;
  std::map<fs::path, int> folders_;
  std::deque<std::pair<fs::path, const std::string*>> unread_;
  std::deque<std::pair<fs::path, int>> untried_;
};

void add_competitions(Parcel& parcel, const fs::path& problems) {
  for (const fs::path& folder : {problems, problems / "problems"}) {
    parcel.add(folder);
    std::error_code ignored;
    for (const fs::path& file : fs::directory_iterator(folder, ignored)) {
      if (file.extension() == ".yaml" || file.extension() == ".yml") parcel.add(file);
    }
  }
}

void add_task(Parcel& parcel, const TaskSpec& spec) {
  for (const fs::path& file : spec.paths()) parcel.add(file);
  parcel.add(spec.starter);
}

}  // namespace

void add_submission(Parcel& parcel, const fs::path& file) {
  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored)) {
    parcel.add(file);
    return;
  }
  Search search(parcel);
  search.add_folder(fs::absolute(file).parent_path(), 0);
  search.add_folder(".", 0);
  search.run(file);
}

void add_board(Parcel& parcel, const Request& request, const std::vector<fs::path>& submissions) {
  parcel.add(request.task);
  if (!request.problems.empty()) add_competitions(parcel, request.problems);
  if (request.problems.empty() && request.task.empty()) return;
  const Catalog catalog(installation().task_specs, request.problems);
  if (!request.task.empty()) return add_task(parcel, catalog.load(request.task).spec);

  std::set<std::string> names = {request.board};
  for (const fs::path& file : submissions) {
    if (!request.board.empty()) break;
    names.insert(read_directives(without_bom(try_read_file(file).value_or(""))).board.value_or(""));
  }
  // What to say of a name that is no board's is left to the command.
  for (const std::string& name : catalog.names()) {
    if (!names.contains(name)) continue;
    const TaskSpec spec = catalog.find(name).spec;
    if (!spec.path.native().starts_with(installation().task_specs.native())) add_task(parcel, spec);
  }
}

}  // namespace kettle
