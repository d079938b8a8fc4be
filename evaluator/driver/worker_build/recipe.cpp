#include "driver/worker_build/recipe.h"

#include <set>

#include "driver/build/toolchain.h"
#include "driver/machine/installation.h"
#include "process/child.h"
#include "process/interrupt.h"
#include "support/digest.h"
#include "support/error.h"
#include "support/lists.h"
#include "support/text.h"

namespace kettle {
namespace {

using CommandLine = std::vector<std::string>;

// Links in the build's folder. nvcc passes its arguments through a shell, and breaks on quotes.
constexpr const char* source_link = "source";
constexpr const char* parts_link = "parts";
constexpr const char* include_link = "include";

std::vector<fs::path> find_python_headers(const TorchPackage& torch) {
  const Installation& parts = installation();
  const std::string printed = printed_by({parts.python, "-c",
                                          "import sysconfig as s; print(s.get_path('include'), "
                                          "s.get_path('platinclude'), sep='\\n')"});
  stop_if_interrupted();
  if (const auto own = split_lines(printed);
      !own.empty() && fs::exists(fs::path(own.front()) / "Python.h")) {
    return {own.begin(), own.end()};
  }
  // Debian's pyconfig.h includes from the folder above.
  const fs::path shipped = parts.python_headers / ("python" + torch.python_version);
  if (fs::exists(shipped / "Python.h")) return {shipped, parts.python_headers};
  return {};
}

std::optional<fs::path> find_cuda_libraries(const fs::path& nvcc) {
  const fs::path toolkit = fs::canonical(nvcc).parent_path().parent_path();
  for (const char* folder : {"lib64", "lib", "lib/x86_64-linux-gnu", "targets/x86_64-linux/lib"}) {
    if (fs::exists(toolkit / folder / "libcudart_static.a")) return toolkit / folder;
  }
  return std::nullopt;
}

fs::path part_of(const TorchPackage& torch, const fs::path& file) {
  if (const auto found = torch.find(file)) return *found;
  throw UserError(ExitCode::NotRun,
                  "Kettle's worker cannot be built, since the torch in {} has no {}",
                  torch.folder.string(), file.string());
}

/// The folder that `#include <header>` needs.
std::string torch_includes(const TorchPackage& torch, const char* header) {
  return "-isystem" +
         part_of(torch, fs::path("include") / header).parent_path().parent_path().string();
}

/// Below `folder`, in name order.
std::set<fs::path> files_ending(const fs::path& folder, const char* extension) {
  std::set<fs::path> files;
  for (const fs::path& file : fs::recursive_directory_iterator(folder)) {
    if (file.extension() == extension) files.insert(file.lexically_relative(folder));
  }
  return files;
}

BuildStep step(const std::string& name, double seconds, CommandLine first,
               const CommandLine& rest) {
  append(first, rest);
  Fingerprint command;
  for (const std::string& argument : first) command.add(argument);
  return {std::move(first), fmt::format("{}-{}.o", name, command.hex().substr(0, 12)), seconds};
}

std::vector<BuildStep> kernel_steps(const fs::path& nvcc) {
  // The driver compiles the PTX for any card that has no machine code here.
  const CommandLine command = {nvcc,
                               "-std=c++17",
                               "-O3",
                               "-DNDEBUG",
                               "-Xcompiler=-fPIC",
                               fmt::format("-I{}", source_link),
                               "-gencode=arch=compute_75,code=compute_75",
                               "-gencode=arch=compute_80,code=sm_80",
                               "-gencode=arch=compute_90,code=sm_90"};
  std::vector<BuildStep> steps;
  for (const fs::path& file : files_ending(installation().worker_source / "worker", ".cu")) {
    steps.push_back(step(file.stem(), 3, command, {"-c", fs::path(source_link) / "worker" / file}));
  }
  return steps;
}

CommandLine libraries(const TorchPackage& torch, const BuildTools& tools) {
  const Installation& parts = installation();
  CommandLine words = {"-Wl,--start-group"};
  for (const fs::path& archive : files_ending(parts.worker_parts, ".a")) {
    words.push_back(parts_link / archive);
  }
  append(words, {"-Wl,--end-group", "-Wl,--as-needed", "-Wl,-rpath,$ORIGIN"});
  for (const fs::path& library : std::set<fs::path>(fs::directory_iterator(parts.libraries), {})) {
    words.push_back(library);
  }
  if (tools.nvcc) words.push_back(tools.cuda_libraries / "libcudart_static.a");

  // libtorch_cuda registers its kernels as it loads. No symbol refers to it. torch's libraries find
  // their own dependencies at run time, by paths that the linker does not follow.
  append(words, {"-Wl,--no-as-needed", "-Wl,--allow-shlib-undefined",
                 part_of(torch, "lib/libc10.so"), part_of(torch, "lib/libtorch_cpu.so")});
  if (!torch.cuda_version.empty()) words.push_back(part_of(torch, "lib/libtorch_cuda.so"));
  append(words, {"-pthread", "-ldl", "-lrt"});
  return words;
}

}  // namespace

std::string BuildTools::lack(HostKind kind) const {
  if (!cxx) {
    return "Kettle builds its worker for your torch, which needs a C++ compiler: install g++ 11 or "
           "later, or set CXX";
  }
  if (kind == HostKind::Native || !python_headers.empty()) return {};
  return fmt::format(
      "Kettle builds its worker for {}, whose headers are missing: install "
      "python3-dev, or this system's counterpart",
      installation().python.string());
}

BuildTools find_build_tools(const TorchPackage& torch) {
  BuildTools tools = {.cxx = find_cxx(), .python_headers = find_python_headers(torch)};
  if (tools.cxx) tools.cxx = fs::absolute(*tools.cxx);
  const auto nvcc = torch.cuda_version.empty() ? std::nullopt : find_nvcc();
  if (!nvcc) return tools;
  if (const auto folder = find_cuda_libraries(*nvcc)) {
    tools.nvcc = fs::absolute(*nvcc);
    tools.cuda_libraries = *folder;
  }
  return tools;
}

Recipe make_recipe(const TorchPackage& torch, const BuildTools& tools) {
  const std::string cxx = tools.cxx.value_or("c++");
  // Kettle's source comes first: it holds the fmt that the prebuilt parts use, and torch another.
  CommandLine compile = {cxx,
                         "-std=gnu++20",
                         "-DNDEBUG",
                         "-fPIC",
                         "-fvisibility=hidden",
                         "-w",
                         "-c",
                         fmt::format("-DKETTLE_TORCH_VERSION=\"{}\"", torch.version),
                         fmt::format("-I{}", source_link),
                         fmt::format("-I{}", include_link),
                         torch_includes(torch, "ATen/ATen.h")};
  Recipe recipe;
  if (tools.nvcc) {
    recipe.compiles = kernel_steps(*tools.nvcc);  // First, so that little is lost if nvcc fails.
    compile.emplace_back("-DKETTLE_CUDA_KERNELS");
  }
  const auto unit = [&](const char* name, double seconds, CommandLine flags) {
    flags.push_back(fmt::format("{}/{}.cpp", parts_link, name));
    return step(name, seconds, compile, flags);
  };
  recipe.compiles.push_back(unit("core", 20, {"-O2"}));
  recipe.compiles.push_back(unit("probes", 17, {"-O1"}));  // They are never timed.

  CommandLine inputs;
  for (const BuildStep& compiled : recipe.compiles) inputs.push_back(compiled.output);
  append(inputs, libraries(torch, tools));
  recipe.links.push_back(step("native-host", 2, {cxx}, inputs));
  if (tools.python_headers.empty()) return recipe;

  CommandLine flags = {"-O2", torch_includes(torch, "pybind11/pybind11.h")};
  for (const fs::path& folder : tools.python_headers) flags.push_back("-isystem" + folder.string());
  const BuildStep python = unit("python", 22, flags);
  recipe.compiles.insert(recipe.compiles.end() - 2, python);
  inputs.push_back(part_of(torch, "lib/libtorch_python.so"));
  recipe.links.push_back(step("python-module", 1, {cxx, "-shared", python.output}, inputs));
  return recipe;
}

void lay_out_inputs(const fs::path& folder) {
  const Installation& parts = installation();
  fs::create_directories(folder);
  for (const auto& [name, target] : {std::pair(source_link, parts.worker_source),
                                     {parts_link, parts.worker_parts},
                                     {include_link, parts.include_folder}}) {
    fs::remove(folder / name);
    fs::create_directory_symlink(target, folder / name);
  }
}

}  // namespace kettle
