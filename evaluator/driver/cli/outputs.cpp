#include "driver/cli/outputs.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "driver/pack/packed_text.h"
#include "driver/report/console.h"
#include "support/error.h"
#include "support/text.h"

namespace kettle {
namespace {

using Kind = Output::Kind;

constexpr auto source_endings = std::to_array<std::string_view>(
    {".c", ".cc", ".cpp", ".cu", ".cuh", ".cxx", ".h", ".hh", ".hpp", ".hxx", ".inc", ".inl",
     ".ptx", ".py", ".so", ".yaml", ".yml"});

bool is_stdout(const Output& output) {
  return output.path == "-";
}

/// A pipe or a device has no content to lose.
bool is_file(const Output& output) {
  std::error_code ignored;
  return !is_stdout(output) && !fs::is_other(fs::status(output.path, ignored));
}

/// Empty if there is none.
std::string old_content(const Output& output) {
  std::error_code ignored;
  return is_file(output) && fs::is_regular_file(output.path, ignored) ? read_file(output.path) : "";
}

UserError overwriting(const Output& output, std::string_view what) {
  return {ExitCode::Usage, "{} would overwrite {}: give it another path", output.option, what};
}

void require_writable(const Output& output) {
  std::error_code ignored;
  const fs::path& path = output.path;
  const fs::path needed = fs::exists(path, ignored) ? path : final_path(path).parent_path() / "";
  if (fs::is_directory(path, ignored) || access(needed.c_str(), W_OK) != 0) {
    throw UserError(ExitCode::Usage, "{}: cannot write {}", output.option, path.string());
  }
}

/// An option with its path forgotten takes the next word, which is most often one of these.
void refuse_likely_slip(const Output& output) {
  if (std::error_code ignored; !fs::is_regular_file(output.path, ignored)) return;
  const bool writes_source = output.kind == Kind::Packed || output.kind == Kind::Tuned;
  for (const fs::path& name : {output.path, final_path(output.path)}) {
    if (!writes_source &&
        std::ranges::count(source_endings, lower_case(name.extension().native())) > 0)
      throw overwriting(output, output.path.native());
  }
  const auto kind = recognise_output(old_content(output));
  if (kind != output.kind && (kind == Kind::Json || kind == Kind::Journal)) {
    throw overwriting(output,
                      fmt::format("the saved {} {}", kind == Kind::Json ? "result" : "journal",
                                  output.path.string()));
  }
}

bool collide(const Output& one, const Output& other) {
  if (is_stdout(one) || is_stdout(other)) return is_stdout(one) && is_stdout(other);
  return is_file(one) && is_same_file(one.path, other.path);
}

void keep_a_copy(const Output& output, std::string_view old) {
  const fs::path name = fs::is_symlink(output.path) ? final_path(output.path) : output.path;
  const fs::path copy = create_beside(name.string() + ".bak", "", old);
  fs::permissions(copy, fs::status(name).permissions());
  Console(stderr).print_note(
      fmt::format("the old {} is kept as {}.", name.string(), copy.string()));
}

}  // namespace

std::optional<Kind> recognise_output(std::string_view bytes) {
  const std::string_view head = bytes.substr(0, 2000);
  const auto has = [&](const char* text) { return head.find(text) != head.npos; };
  if (head.starts_with("{\n  \"schema\": ") &&
      (has("\n  \"verdict\": ") || has("\n  \"boards\": ") || has("\n  \"checks\": ")))
    return Kind::Json;
  if (head.starts_with("{\"kettle_sweep\":")) return Kind::Journal;
  if (head.starts_with("<!doctype html>") && has("<title>Kettle</title>")) return Kind::Page;
  if (head.starts_with("{\n  \"context\"") && has(R"("executable": "kettle")")) return Kind::Times;
  return is_as_packed(bytes) ? std::optional(Kind::Packed) : std::nullopt;
}

Outputs::Outputs(std::vector<Output> outputs, const std::set<fs::path>& inputs)
    : outputs_(std::move(outputs)) {
  std::erase_if(outputs_, [](const Output& output) { return output.path.empty(); });
  protect(inputs);
  for (auto output = outputs_.begin(); output != outputs_.end(); ++output) {
    for (auto earlier = outputs_.begin(); earlier != output; ++earlier) {
      if (!collide(*output, *earlier)) continue;
      throw UserError(ExitCode::Usage, "{} and {} would both write to {}", earlier->option,
                      output->option, is_stdout(*output) ? "stdout" : output->path.string());
    }
    if (is_stdout(*output)) continue;
    require_writable(*output);
    refuse_likely_slip(*output);
  }
}

void Outputs::protect(const std::set<fs::path>& inputs) {
  std::optional<UserError> refusal;
  std::erase_if(outputs_, [&](const Output& output) {
    std::error_code ignored;
    if (!is_file(output) || fs::equivalent(output.path, output.may_replace, ignored)) return false;
    const auto input = std::ranges::find_if(
        inputs, [&](const fs::path& path) { return fs::equivalent(output.path, path, ignored); });
    if (input == inputs.end()) return false;
    refusal = overwriting(output, input->string() + ", which this command reads");
    return true;
  });
  if (refusal) throw UserError(*refusal);
}

bool Outputs::has(Kind kind) const {
  return std::ranges::count(outputs_, kind, &Output::kind) > 0;
}

bool Outputs::uses_stdout() const {
  return std::ranges::any_of(outputs_, is_stdout);
}

void Outputs::write(Kind kind, std::string_view content) const {
  const auto output = std::ranges::find(outputs_, kind, &Output::kind);
  if (output == outputs_.end()) return;
  const fs::path& path = output->path;
  if (std::error_code ignored;
      is_stdout(*output) || fs::equivalent(path, "/proc/self/fd/1", ignored)) {
    write_all(STDOUT_FILENO, content, "cannot write to stdout");
    return;
  }
  const std::string old = old_content(*output);
  if (!old.empty() && old != content && recognise_output(old) != kind) keep_a_copy(*output, old);

  // Renaming would replace a link, pipe or device instead of writing to it.
  const bool can_rename = is_file(*output) && !fs::is_symlink(path) &&
                          access(fs::absolute(path).parent_path().c_str(), W_OK) == 0;
  (can_rename ? replace_file : write_file)(path, content);
}

fs::path create_beside(const std::string& stem, const std::string& ending,
                       std::string_view content) {
  fs::path path = stem + ending;
  for (int number = 2; !create_file(path, content); ++number) {
    path = fmt::format("{}{}{}", stem, number, ending);
  }
  return path;
}

}  // namespace kettle
