#include "driver/tune/revision.h"

#include "process/child.h"
#include "support/error.h"
#include "support/lists.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr double git_seconds = 120;

/// Where FILE ends: at the first @ that follows a submission's ending. A revision may hold one too.
std::size_t find_separator(const std::string& name) {
  for (auto at = name.find('@'); at != name.npos; at = name.find('@', at + 1)) {
    const fs::path ending = fs::path(name.substr(0, at)).extension();
    if (ending == ".py" || ending == ".cu" || ending == ".cpp" || ending == ".so") return at;
  }
  return name.npos;
}

}  // namespace

fs::path resolve_revision(const std::string& name, const fs::path& scratch) {
  const std::size_t at = find_separator(name);
  if (std::error_code ignored; at == name.npos || fs::exists(name, ignored)) return name;
  const auto program = find_program("git");
  if (!program) throw UserError(ExitCode::Usage, "{} needs git, which was not found", name);

  const fs::path file = fs::absolute(name.substr(0, at));
  fs::create_directories(scratch);
  const auto git = [&](const std::vector<std::string>& arguments) {
    Command command = {.arguments = {*program, "-C", file.parent_path()}};
    append(command.arguments, arguments);
    command.environment["GIT_INDEX_FILE"] = scratch / "index";
    const auto child = Child::spawn(command);
    if (!child->wait(Deadline(git_seconds)).succeeded()) {
      throw UserError(ExitCode::Usage, "cannot read {}: {}", name, child->err().last_line());
    }
    return child->out().last_line();
  };
  const std::string tree =
      git({"rev-parse", "--verify", "--end-of-options", name.substr(at + 1) + "^{tree}"});
  const std::string prefix = git({"rev-parse", "--show-prefix"});
  const std::string destination = fmt::format("--prefix={}/tree/", scratch.string());
  git({"read-tree", tree});
  git({"checkout-index", destination, "--", file.filename()});
  if (file.extension() != ".py") {
    git({"-C", git({"rev-parse", "--show-toplevel"}), "checkout-index", "--force", "--all",
         destination});
  }
  return scratch / "tree" / prefix / file.filename();
}

}  // namespace kettle
