cmake_minimum_required(VERSION 3.22)
project(kettle VERSION 0.1.0 LANGUAGES CXX)

option(KETTLE_BUILD_TESTS "Build the tests" ON)
option(KETTLE_BUILD_BENCHMARKS "Build Kettle's own benchmarks" ${KETTLE_BUILD_TESTS})
option(KETTLE_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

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

# Adds the static library kettle_<name>.
function(kettle_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_library(kettle_${name} STATIC ${arg_SOURCES})
  target_include_directories(kettle_${name} PUBLIC
    ${PROJECT_SOURCE_DIR}/evaluator ${PROJECT_SOURCE_DIR}/evaluator/include)
  target_link_libraries(kettle_${name} PUBLIC ${arg_USES})
endfunction()

# The build folder is laid out as an installation, since `kettle` finds its parts relative to itself.
set(KETTLE_LIBEXEC ${PROJECT_BINARY_DIR}/libexec/kettle)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/kettle)
foreach(folder task_specs submissions evaluator/pack/launcher)
  cmake_path(GET folder FILENAME name)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/share/kettle/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/evaluator/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)

foreach(folder support process spec result compile pack upload runner review contest profile
               report cli harness tasks diagnose worker)
  add_subdirectory(evaluator/${folder})
endforeach()
add_custom_target(kettle_programs DEPENDS kettle kettle-worker kettle_python kettle_python_files)

if(KETTLE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(KETTLE_BUILD_BENCHMARKS)
  add_subdirectory(tools/benchmarks)
endif()
