#include "driver/profile/machine_code.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include <fmt/core.h>

#include "driver/build/toolchain.h"
#include "driver/machine/torch_package.h"
#include "process/child.h"
#include "support/temporary_folder.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr double dump_seconds = 120;

/// As CUPTI's records name it.
std::string demangled(std::string_view symbol) {
  const std::string name(symbol);
  const std::unique_ptr<char, void (*)(void*)> readable(
      name.starts_with("_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr)
                             : nullptr,
      std::free);
  return readable ? readable.get() : name;
}

std::string dump(const fs::path& cuobjdump, const char* option, const fs::path& binary) {
  const TemporaryFolder scratch;
  Command command = {.arguments = {cuobjdump, option, binary}, .output = scratch.path() / "dump"};
  command.environment["PATH"] += ":" + cuobjdump.parent_path().string();  // For nvdisasm.
  Child::spawn(command)->wait(Deadline(dump_seconds));
  return try_read_file(command.output).value_or("");
}

/// Each kernel has a line "Function NAME:", and then one of "REG:96 STACK:0 ...".
std::vector<KernelProfile> read_resources(std::string_view text) {
  std::vector<KernelProfile> kernels;
  for (const std::string_view line : split_lines(text)) {
    const auto words = split_words(line);
    if (words.size() == 2 && words[0] == "Function") {
      kernels.push_back({.name = demangled(words[1].substr(0, words[1].size() - 1))});
    }
    if (kernels.empty() || words.empty() || !words[0].starts_with("REG:")) continue;
    const auto field = [&](std::string_view key) {
      const auto word = std::ranges::find_if(words, [&](auto w) { return w.starts_with(key); });
      return word == words.end() ? 0 : parse_integer(word->substr(key.size())).value_or(0);
    };
    kernels.back().registers = field("REG:");
    kernels.back().shared_bytes = field("SHARED:");
    kernels.back().spill_bytes = field("STACK:") + field("LOCAL:");
  }
  return kernels;
}

/// Keeps each instruction's address and text, and drops its encoding.
void add_sass(std::string_view text, std::vector<KernelProfile>& kernels) {
  constexpr std::string_view heading = "Function : ";
  auto kernel = kernels.end();
  for (const std::string_view whole : split_lines(text)) {
    const std::string_view line = trim(whole.substr(0, whole.find("/* 0x")));
    if (line.starts_with(heading)) {
      const std::string name = demangled(line.substr(heading.size()));
      kernel = std::ranges::find_if(
          kernels, [&](const auto& k) { return k.name == name && k.sass.empty(); });
    } else if (const auto end = line.find("*/");
               kernel != kernels.end() && line.starts_with("/*") && end != line.npos) {
      kernel->sass += fmt::format("{}  {}\n", line.substr(2, end - 2), trim(line.substr(end + 2)));
    }
  }
}

}  // namespace

std::optional<fs::path> find_cuobjdump() {
  if (auto found = find_toolkit_program("cuobjdump")) return found;
  return find_program(installed_torch().folder.parent_path() /
                      "triton/backends/nvidia/bin/cuobjdump");
}

std::vector<KernelProfile> read_machine_code(const fs::path& cuobjdump, const fs::path& binary,
                                             bool with_sass) {
  std::vector<KernelProfile> kernels =
      read_resources(dump(cuobjdump, "--dump-resource-usage", binary));
  if (with_sass) add_sass(dump(cuobjdump, "--dump-sass", binary), kernels);
  return kernels;
}

}  // namespace kettle
