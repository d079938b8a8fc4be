// Prints `installation_files` of the build folder that it is in, for tests that copy them.

#include <cstdio>

#include "driver/machine/installation.h"

int main() try {
  for (const auto& [path, is_executable] : kettle::installation_files()) {
    std::printf("%s %s\n", is_executable ? "755" : "644", path.c_str());
  }
  return 0;
} catch (...) {
  return 1;
}
