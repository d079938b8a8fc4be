#include "driver/build/toolchain.h"

#include <algorithm>

#include "support/error.h"
#include "support/folders.h"
#include "support/lists.h"
#include "support/text.h"

namespace kettle {
namespace {

using Words = std::vector<std::string>;

bool has_flag(const Source& source, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(source.flags, [&](const std::string& flag) {
    return std::ranges::any_of(prefixes, [&](auto prefix) { return flag.starts_with(prefix); });
  });
}

/// The source's own flags, with -I and -L paths taken relative to its folder.
Words own_flags(const Source& source) {
  Words flags;
  for (const auto& [option, path] : parse_flags(source.flags)) {
    if (option.empty()) {
      flags.push_back(path);
      continue;
    }
    // An absolute path stays as it is.
    flags.push_back(option + (fs::path(build_names::source_folder) / path).string());
    if (option == "-L") {
      const fs::path at_run_time = source.absolute_path().parent_path() / path;
      append(flags, {"-Xlinker", "-rpath=" + at_run_time.string()});
    }
  }
  return flags;
}

Words nvcc_arguments(const fs::path& nvcc) {
  const fs::path libraries = fs::canonical(nvcc).parent_path().parent_path() / "lib64";
  return {nvcc, build_names::cuda_source, "--cudart=shared",
          "-Xlinker=-rpath=" + libraries.string(), "-L" + (libraries / "stubs").string()};
}

std::optional<fs::path> find_compiler(const Source& source) {
  return source.language == Language::Cuda ? find_nvcc() : find_cxx();
}

}  // namespace

std::optional<fs::path> find_nvcc() {
  if (const auto home = environment_variable("CUDA_HOME")) return find_program(*home + "/bin/nvcc");
  if (auto nvcc = find_program("nvcc")) return nvcc;
  return find_program("/usr/local/cuda/bin/nvcc");
}

std::optional<fs::path> find_toolkit_program(const std::string& name) {
  if (auto found = find_program(name)) return found;
  const auto nvcc = find_nvcc();
  return nvcc ? find_program(nvcc->parent_path() / name) : std::nullopt;
}

std::optional<fs::path> find_cxx() {
  return find_program(environment_variable("CXX").value_or("c++"));
}

std::string find_missing_compiler(const Source& source) {
  if (find_compiler(source)) return {};
  return source.path.string() +
         (source.language == Language::Cuda
              ? " needs nvcc, which was not found. Install the CUDA Toolkit "
                "(https://developer.nvidia.com/cuda-downloads), or set CUDA_HOME"
              : " needs a C++ compiler: install g++, or set CXX");
}

std::string cuda_architecture(Capability capability) {
  const auto [major, minor] = capability;
  return fmt::format("{}{}{}", major, minor, major >= 9 ? "a" : "");
}

std::vector<Flag> parse_flags(const Words& words) {
  std::vector<Flag> flags;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const std::string option = word->substr(0, 2);
    if (option != "-I" && option != "-L") {
      flags.push_back({"", *word});
    } else {
      const bool is_apart = *word == option && word + 1 != words.end();
      flags.push_back({option, is_apart ? *++word : word->substr(2)});
    }
  }
  return flags;
}

Words standard_flags(const Source& source, const std::string& architecture) {
  // Without a GPU the library is never loaded, so the linker has to find what loading would.
  Words words = {"-shared", "-Xlinker", "--no-undefined", "-Xlinker",
                 "--require-defined=kettle_submission"};
  if (!has_flag(source, {"-std", "--std"})) words.emplace_back("-std=c++20");
  if (!has_flag(source, {"-O", "--optimize"})) words.emplace_back("-O3");
  if (source.language != Language::Cuda) {
    append(words, {"-march=native", "-fPIC", "-fvisibility=hidden", "-pthread"});
    return words;
  }
  append(words, {"--expt-relaxed-constexpr", "-Xcompiler=-fPIC,-fvisibility=hidden"});
  if (!has_flag(source, {"-arch", "--gpu-architecture", "-gencode", "--generate-code"})) {
    words.push_back(fmt::format("-gencode=arch=compute_{0},code=sm_{0}", architecture));
  }
  // Linking device code costs a tenth of a second, and only relocatable code needs it.
  if (!has_flag(source, {"-rdc", "--relocatable-device-code"}))
    words.emplace_back("--no-device-link");
  return words;
}

Words compiler_arguments(const Source& source, const std::string& architecture) {
  namespace names = build_names;
  const auto compiler = find_compiler(source);
  if (!compiler) throw UserError(ExitCode::NotRun, "{}", find_missing_compiler(source));
  Words words = source.language == Language::Cuda ? nvcc_arguments(*compiler)
                                                  : Words{*compiler, names::cpp_source};
  append(words, standard_flags(source, architecture));
  append(words, {"-o", names::library});
  append(words, {fmt::format("-I{}", names::include_folder),
                 fmt::format("-I{}/kettle", names::include_folder),
                 fmt::format("-I{}", names::source_folder)});
  append(words, own_flags(source));
  return words;
}

}  // namespace kettle
