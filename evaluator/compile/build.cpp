#include "compile/build.h"

#include <fcntl.h>

#include <algorithm>
#include <set>

#include "compile/dependencies.h"
#include "compile/toolchain.h"
#include "process/child.h"
#include "support/digest.h"
#include "support/folders.h"
#include "support/text.h"

namespace kettle {
namespace {

namespace names = build_names;

/// Written last, so an entry that has one is whole.
constexpr const char* manifest_name = "manifest";
constexpr const char* warnings_name = "warnings";
constexpr const char* seconds_name = "seconds";
constexpr const char* version_name = "nvcc-version";

class Builder {
 public:
  Builder(const Source& source, const BuildOptions& options)
      : source_(source),
        options_(options),
        source_folder_(source.absolute_path().parent_path()),
        arguments_(compiler_arguments(source, options.architecture)) {}

  Build run(const BuildCache& cache) const {
    const BuildCache::Entry entry = cache.open(key());
    Build build = {.compilation = {.compiler = {.command = shell_line(arguments_)},
                                   .nvcc_found = source_.language == Language::Cuda}};
    if (!reuse(entry.folder, build)) compile(entry.folder, build);
    return build;
  }

 private:
  std::string key() const {
    Fingerprint key;
    key.add(source_.text).add(source_folder_.native()).add(options_.include_folder.native());
    key.add(options_.architecture).add(file_stamp(arguments_.front()));
    key.add(file_stamp(find_program("gcc").value_or("")));  // nvcc's host compiler.
    for (const std::string& argument : arguments_) key.add(argument);
    for (const char* name : {"CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "NVCC_APPEND_FLAGS",
                             "NVCC_CCBIN", "NVCC_PREPEND_FLAGS"}) {
      key.add(environment_variable(name).value_or(""));
    }
    return key.hex();
  }

  const char* copy_name() const {
    return source_.language == Language::Cuda ? names::cuda_source : names::cpp_source;
  }

  /// The compiler's text, with the user's own paths in place of the build folder's names.
  std::string in_users_terms(const std::string& text) const {
    const std::string prefix = (source_.path.parent_path() / "").string();
    const std::string headers_named =
        replace_all(replace_all(text, fmt::format("{}/", names::source_folder), prefix),
                    names::include_folder, options_.include_folder.native());
    return replace_all(headers_named, copy_name(), source_.path.native());
  }

  bool reuse(const fs::path& folder, Build& build) const {
    const auto manifest = try_read_file(folder / manifest_name);
    auto dependencies = manifest ? unchanged_files(*manifest) : std::nullopt;
    if (!dependencies) return false;
    build.library = Fd(open((folder / names::library).c_str(), O_RDONLY | O_CLOEXEC));
    if (!build.library) return false;
    build.dependencies = std::move(*dependencies);
    build.compilation.cached = true;
    build.compilation.nvcc_version = try_read_file(folder / version_name).value_or("");
    build.cold_seconds =
        std::strtod(try_read_file(folder / seconds_name).value_or("").c_str(), nullptr);
    build.compilation.compiler.err =
        in_users_terms(try_read_file(folder / warnings_name).value_or(""));
    return true;
  }

  void lay_out(const fs::path& folder) const {
    fs::remove(folder / manifest_name);
    for (const auto& old : std::set<fs::path>(fs::directory_iterator(folder), {})) {
      if (old.filename() != ".lock") fs::remove_all(old);
    }
    write_file(folder / copy_name(), source_.text);
    fs::create_directory_symlink(source_folder_, folder / names::source_folder);
    fs::create_directory_symlink(options_.include_folder, folder / names::include_folder);
  }

  struct Attempt {
    std::unique_ptr<Child> compiler;
    Ending ending;
  };

  Attempt run_compiler(const fs::path& folder) const {
    const Deadline deadline(options_.timeout_seconds);
    Command command = {.arguments = arguments_, .folder = folder};
    command.environment["TMPDIR"] = ".";  // So that a killed compiler litters only its own entry.
    const auto attempt = [&](const Command& variant) {
      auto compiler = Child::spawn(variant);
      const Ending ending = compiler->wait(deadline);
      return Attempt{std::move(compiler), ending};
    };
    if (source_.language != Language::Cuda) return attempt(command);

    Command lean = command;
    lean.arguments.emplace_back(lean_cmath_flag);
    Attempt first = attempt(lean);
    const bool was_rejected = first.ending.kind == Ending::Kind::Exited && first.ending.code != 0;
    return was_rejected ? attempt(command) : std::move(first);
  }

  void compile(const fs::path& folder, Build& build) const {
    lay_out(folder);
    const auto started = fs::last_write_time(folder / copy_name());
    const Stopwatch stopwatch;
    const auto [compiler, ending] = run_compiler(folder);

    ProgramRun& run = build.compilation.compiler;
    run.exit_code = ending.code;
    run.seconds = build.cold_seconds = stopwatch.seconds();
    run.out = in_users_terms(compiler->out().as_server_reports());
    run.err = in_users_terms(compiler->err().as_server_reports());
    if (source_.language == Language::Cuda) {
      build.compilation.nvcc_version = printed_by({arguments_.front(), "--version"});
    }
    build.dependencies = read_dependencies(folder);
    if (!ending.succeeded()) {
      build.outcome = failure(ending, run.err);
      return;
    }
    build.library = Fd(checked(open((folder / names::library).c_str(), O_RDONLY | O_CLOEXEC),
                               "the compiler made no library"));

    // A header saved during the build may or may not be in the library, so that is not kept.
    const std::string manifest = write_manifest(build.dependencies);
    const auto is_newer = [&](const fs::path& file) {
      std::error_code ignored;
      return fs::last_write_time(file, ignored) > started;
    };
    if (std::ranges::any_of(build.dependencies, is_newer)) return;
    write_file(folder / warnings_name, compiler->err().as_server_reports());
    write_file(folder / seconds_name, fmt::format("{}", run.seconds));
    write_file(folder / version_name, build.compilation.nvcc_version);
    replace_file(folder / manifest_name, manifest);
  }

  std::vector<fs::path> read_dependencies(const fs::path& folder) const {
    std::set<fs::path> files;
    for (const char* rule : {names::headers_rule, names::libraries_rule}) {
      for (const fs::path& file : prerequisites(try_read_file(folder / rule).value_or(""))) {
        if (file.is_absolute()) {
          files.insert(file);
        } else if (*file.begin() == names::include_folder) {
          files.insert(options_.include_folder / file.lexically_relative(names::include_folder));
        } else if (*file.begin() == names::source_folder) {
          files.insert(source_folder_ / file.lexically_relative(names::source_folder));
        }
      }
    }
    return {files.begin(), files.end()};
  }

  Outcome failure(const Ending& ending, const std::string& diagnostics) const {
    if (ending.kind == Ending::Kind::Interrupted) {
      return {ExitCode::Interrupted, "interrupted while compiling"};
    }
    if (ending.kind == Ending::Kind::TimedOut) {
      return {ExitCode::Timeout,
              fmt::format("compiling timed out after {:g} s", options_.timeout_seconds)};
    }
    std::string cause = "the compiler " + ending.describe();
    const auto lines = split_lines(diagnostics);
    const auto first_error = std::ranges::find_if(lines, [](std::string_view line) {
      return std::ranges::any_of(
          std::array{"error:", "error #", "fatal", "undefined reference", "required symbol"},
          [&](const char* word) { return line.find(word) != line.npos; });
    });
    if (first_error != lines.end()) cause = *first_error;
    if (cause.find("required symbol") != std::string::npos) {
      cause = fmt::format("{} has no entry point: end it with KETTLE_SUBMISSION(custom_kernel)",
                          source_.path.string());
    }
    return {ExitCode::Error, "compiling failed: " + cause};
  }

  const Source& source_;
  const BuildOptions& options_;
  fs::path source_folder_;
  std::vector<std::string> arguments_;
};

}  // namespace

std::string Build::library_path() const {
  return fmt::format("/proc/{}/fd/{}", getpid(), library.get());
}

Build build_library(const Source& source, const BuildOptions& options, const BuildCache& cache) {
  return Builder(source, options).run(cache);
}

}  // namespace kettle
