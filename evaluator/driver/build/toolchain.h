#pragma once

#include <optional>
#include <string>
#include <vector>

#include "boards/board_gpu.h"
#include "driver/build/source.h"

namespace kettle {

/// From CUDA_HOME if that is set, else PATH, else /usr/local/cuda.
std::optional<fs::path> find_nvcc();

/// From PATH, else from beside nvcc.
std::optional<fs::path> find_toolkit_program(const std::string& name);

/// CXX, else `c++`.
std::optional<fs::path> find_cxx();

/// What to install to build it. Empty if its compiler is there.
std::string find_missing_compiler(const Source& source);

/// "90a" for 9.0: Hopper and Blackwell get the target that has all their instructions.
std::string cuda_architecture(Capability capability);

/// The names that a compiler sees inside a build folder. It is given no path of the user's, since
/// nvcc passes its arguments through a shell, and breaks on quotes.
namespace build_names {
inline constexpr const char* cuda_source = "kettle-source.cu";
inline constexpr const char* cpp_source = "kettle-source.cpp";
/// Links to the submission's folder, and to the one that holds kettle/submission.h.
inline constexpr const char* source_folder = "kettle-source-folder";
inline constexpr const char* include_folder = "kettle-include-folder";
inline constexpr const char* library = "submission.so";
}  // namespace build_names

/// nvcc includes <cmath> in every file and parses it three times. This flag leaves out libstdc++'s
/// special functions, and the headers that they bring, which saves a quarter of a small build. A
/// source that counts on any of that does not compile with it.
inline constexpr const char* lean_cmath_flag = "-D_GLIBCXX_BITS_SPECFUN_H";

struct Flag {
  /// "-I" or "-L", or empty for any other flag, which is then whole in `value`.
  std::string option;
  std::string value;
};

std::vector<Flag> parse_flags(const std::vector<std::string>& words);

/// What every build of `source` into a library gets, here or packed, unless its own flags differ.
std::vector<std::string> standard_flags(const Source& source, const std::string& architecture);

/// The command that builds `source` in such a folder. Throws a `UserError` that says what to
/// install if the compiler is missing.
std::vector<std::string> compiler_arguments(const Source& source, const std::string& architecture);

}  // namespace kettle
