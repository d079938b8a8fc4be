# Finds everything that Kettle is built from. Only KETTLE_FETCH_LIBRARIES downloads anything.

# The Python that `python3` runs, rather than the newest one installed.
set(Python_FIND_UNVERSIONED_NAMES FIRST)
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter)
find_package(Threads REQUIRED)
set(KETTLE_PYTHON_VERSION ${Python_VERSION_MAJOR}.${Python_VERSION_MINOR})
if(KETTLE_BUILD_WORKER)
  include(LocateTorch)
endif()

if(KETTLE_FETCH_LIBRARIES)
  execute_process(
    COMMAND ${Python_EXECUTABLE} -B ${PROJECT_SOURCE_DIR}/tools/setup/libraries.py
            ${CMAKE_PREFIX_PATH}
    OUTPUT_VARIABLE fetched OUTPUT_STRIP_TRAILING_WHITESPACE)
  list(POP_FRONT fetched fetched_prefix fetched_python_headers)
  list(APPEND CMAKE_PREFIX_PATH ${fetched_prefix})
  if(fetched_python_headers)
    set(Python_INCLUDE_DIR ${fetched_python_headers})
    include_directories(SYSTEM ${fetched_prefix}/include)  # Debian's pyconfig.h includes from it.
  endif()
endif()

# All that are missing are named at once.
set(missing "")
macro(find_library_package name debian_package)
  find_package(${name} ${ARGN} QUIET)
  if(NOT ${name}_FOUND)
    list(APPEND missing ${debian_package})
  endif()
endmacro()
find_library_package(CLI11 libcli11-dev)
find_library_package(fmt libfmt-dev)
find_library_package(nlohmann_json nlohmann-json3-dev 3.9)
find_library_package(SQLite3 libsqlite3-dev)
find_library_package(yaml-cpp libyaml-cpp-dev)
if(Torch_PACKAGE)
  find_library_package(Python python${KETTLE_PYTHON_VERSION}-dev
                       COMPONENTS Interpreter Development.Module)
endif()
if(KETTLE_BUILD_BENCHMARKS)
  find_library_package(benchmark libbenchmark-dev)
endif()

# Not by its CMake package, which conda ships only with its compiled libraries.
find_path(BOOST_INCLUDE_DIR boost/math/distributions/students_t.hpp)
if(NOT BOOST_INCLUDE_DIR)
  list(APPEND missing libboost-dev)
endif()

# The library is enough: see support/digest.cpp.
find_library(XXHASH_LIBRARY NAMES libxxhash.so.0 xxhash)
if(NOT XXHASH_LIBRARY)
  list(APPEND missing libxxhash-dev)
endif()

if(missing)
  list(JOIN missing " " missing)
  message(FATAL_ERROR "Libraries are missing. Add their prefix to CMAKE_PREFIX_PATH, or install "
                      "them. On Debian or Ubuntu:\n  sudo apt-get install ${missing}")
endif()

# A driver with a C++ runtime of its own cannot share objects with a library that uses the system's.
if(KETTLE_STATIC_RUNTIME)
  set(KETTLE_FMT fmt::fmt-header-only)
  find_library(KETTLE_YAML libyaml-cpp.a REQUIRED)
elseif(TARGET yaml-cpp::yaml-cpp)
  set(KETTLE_FMT fmt::fmt)
  set(KETTLE_YAML yaml-cpp::yaml-cpp)
else()  # Before 0.8.
  set(KETTLE_FMT fmt::fmt)
  set(KETTLE_YAML yaml-cpp)
endif()
get_target_property(fmt_folders fmt::fmt INTERFACE_INCLUDE_DIRECTORIES)
list(GET fmt_folders 0 fmt_folder)
set(KETTLE_FMT_HEADERS ${fmt_folder}/fmt)

add_library(Boost::headers INTERFACE IMPORTED)
target_include_directories(Boost::headers INTERFACE ${BOOST_INCLUDE_DIR})

find_path(XXHASH_INCLUDE_DIR xxhash.h)
add_library(xxhash::xxhash INTERFACE IMPORTED)
target_link_libraries(xxhash::xxhash INTERFACE ${XXHASH_LIBRARY})
if(XXHASH_INCLUDE_DIR)
  target_include_directories(xxhash::xxhash INTERFACE ${XXHASH_INCLUDE_DIR})
endif()

if(Torch_PACKAGE)
  include(Torch)
endif()
