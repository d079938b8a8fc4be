#include "driver/build/build.h"

#include <fcntl.h>

#include <algorithm>

#include "cache/build_trace.h"
#include "driver/build/toolchain.h"
#include "process/child.h"
#include "support/digest.h"
#include "support/folders.h"
#include "support/text.h"

namespace kettle {
namespace {

namespace names = build_names;

/// Written last, so an entry that has one is whole.
constexpr const char* manifest_name = "manifest";

class Builder {
 public:
  Builder(const Source& source, const BuildOptions& options)
      : source_(source),
        options_(options),
        source_folder_(source.absolute_path().parent_path()),
        arguments_(compiler_arguments(source, options.architecture)) {}

  Build run(const BuildCache& cache) const {
    const BuildCache::Entry entry = cache.open(key());
    const std::string recipe =
        build_recipe(entry.folder, shell_line(arguments_), current_environment());
    Build build = {.compilation = {.compiler = {.command = shell_line(arguments_)},
                                   .nvcc_found = source_.language == Language::Cuda}};
    std::optional<Manifest> manifest =
        Manifest::load_if_current(entry.folder / manifest_name, recipe);
    if (manifest) {
      build.compilation.cached = true;
    } else {
      lay_out(entry);
      manifest = compile(entry.folder, build);
      manifest->recipe = recipe;
      manifest->save(entry.folder / manifest_name);
    }
    build.inputs = manifest->users_files;
    build.cold_seconds = manifest->seconds;
    build.compilation.nvcc_version = manifest->compiler_version;
    build.compilation.compiler.err = in_users_terms(manifest->warnings);
    if (!build.outcome.passed()) return build;
    build.library = Fd(checked(open((entry.folder / names::library).c_str(), O_RDONLY | O_CLOEXEC),
                               "the compiler made no library"));
    return build;
  }

 private:
  std::string key() const {
    Fingerprint key;
    key.add(source_.text).add(source_folder_.native()).add(options_.include_folder.native());
    return key.add(options_.architecture).add(shell_line(arguments_)).hex();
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

  void lay_out(const BuildCache::Entry& entry) const {
    const fs::path& folder = entry.folder;
    entry.clear();
    write_file(folder / copy_name(), source_.text);
    fs::create_directory_symlink(source_folder_, folder / names::source_folder);
    fs::create_directory_symlink(options_.include_folder, folder / names::include_folder);
  }

  struct Attempt {
    std::unique_ptr<Child> compiler;
    ExitStatus ending;
  };

  Attempt run_compiler(const fs::path& folder, const BuildTrace& trace) const {
    const Deadline deadline(options_.timeout_seconds);
    const Command command = {arguments_, trace.applied_to(current_environment()), folder};
    const auto attempt = [&](const Command& variant) {
      auto compiler = Child::spawn(variant);
      const ExitStatus ending = compiler->wait(deadline);
      return Attempt{std::move(compiler), ending};
    };
    if (source_.language != Language::Cuda) return attempt(command);

    Command lean = command;
    lean.arguments.emplace_back(lean_cmath_flag);
    Attempt first = attempt(lean);
    const bool was_rejected =
        first.ending.kind == ExitStatus::Kind::Exited && first.ending.code != 0;
    return was_rejected ? attempt(command) : std::move(first);
  }

  Manifest compile(const fs::path& folder, Build& build) const {
    const BuildTrace trace(options_.tracer, folder);
    const Stopwatch stopwatch;
    const auto [compiler, ending] = run_compiler(folder, trace);

    ProgramRun& run = build.compilation.compiler;
    run.exit_code = ending.code;
    run.seconds = stopwatch.seconds();
    run.out = in_users_terms(compiler->out().as_server_reports());

    Manifest manifest = trace.finish(ending.succeeded() ? folder / names::library : "");
    manifest.seconds = run.seconds;
    manifest.warnings =
        replace_all(compiler->err().as_server_reports(), trace.temporary_folder() + "/", "./");
    if (source_.language == Language::Cuda) {
      manifest.compiler_version = printed_by({arguments_.front(), "--version"});
    }
    if (!ending.succeeded()) build.outcome = failure(ending, in_users_terms(manifest.warnings));
    return manifest;
  }

  Outcome failure(const ExitStatus& ending, const std::string& diagnostics) const {
    if (ending.kind == ExitStatus::Kind::Interrupted) {
      return {ExitCode::Interrupted, "interrupted while compiling"};
    }
    if (ending.kind == ExitStatus::Kind::TimedOut) {
      return {ExitCode::Timeout,
              fmt::format("compiling timed out after {:g} s", options_.timeout_seconds)};
    }
    if (diagnostics.find("No space left on device") != std::string::npos) {
      throw unusable_folder(cache_folder(), "Kettle's builds", "KETTLE_CACHE_DIR",
                            std::make_error_code(std::errc::no_space_on_device));
    }
    std::string cause = "the compiler " + ending.describe();
    const auto lines = split_lines(diagnostics);
    const auto first_error = std::ranges::find_if(lines, [](std::string_view line) {
      return std::ranges::any_of(std::array{"error:", "error #", "error   :", "fatal",
                                            "undefined reference", "required symbol"},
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

Build build_library(const Source& source, const BuildOptions& options, const BuildCache& cache) {
  return Builder(source, options).run(cache);
}

}  // namespace kettle
