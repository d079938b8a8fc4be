cmake_minimum_required(VERSION 3.22)
project(kettle VERSION 0.1.0 LANGUAGES CXX)

option(KETTLE_BUILD_TESTS "Build the tests" ON)
option(KETTLE_BUILD_BENCHMARKS "Build Kettle's own benchmarks" ${KETTLE_BUILD_TESTS})
option(KETTLE_BUILD_FUZZERS "Link the fuzzers, as tools/fuzz does" OFF)
option(KETTLE_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
option(KETTLE_FETCH_LIBRARIES "Unpack Debian's packages of the libraries that are missing" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Compiling a file that includes LibTorch takes up to 2 GiB, and pip runs a job on every core.
cmake_host_system_information(RESULT memory_mib QUERY TOTAL_PHYSICAL_MEMORY)
math(EXPR jobs "(${memory_mib} + 2047) / 2048")
set_property(GLOBAL APPEND PROPERTY JOB_POOLS compile=${jobs})
set(CMAKE_JOB_POOL_COMPILE compile)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Dependencies)

set(warnings -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  list(APPEND warnings -Wno-restrict)  # GCC 12 raises it falsely inside std::string.
endif()
if(KETTLE_WARNINGS_AS_ERRORS)
  list(APPEND warnings -Werror)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${warnings}>")

set(KETTLE_LIBEXEC ${PROJECT_BINARY_DIR}/libexec/kettle)
include(Folders)
add_subdirectory(evaluator)
include(Install)

if(KETTLE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(KETTLE_BUILD_BENCHMARKS)
  add_subdirectory(tools/benchmarks)
endif()
