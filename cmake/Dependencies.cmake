# Finds everything that Kettle is built from. Nothing is downloaded.

find_package(benchmark REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)

find_package(yaml-cpp REQUIRED)
if(NOT TARGET yaml-cpp::yaml-cpp)  # Before 0.8.
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

# The library is enough: see support/digest.cpp.
find_library(XXHASH_LIBRARY NAMES libxxhash.so.0 xxhash REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h)
add_library(xxhash::xxhash INTERFACE IMPORTED)
target_link_libraries(xxhash::xxhash INTERFACE ${XXHASH_LIBRARY})
if(XXHASH_INCLUDE_DIR)
  target_include_directories(xxhash::xxhash INTERFACE ${XXHASH_INCLUDE_DIR})
endif()

# The Python that `python3` runs, rather than the newest one installed.
set(Python_FIND_UNVERSIONED_NAMES FIRST)
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
include(Torch)

# Kettle's own kernels only save time: without them ATen gives the same answers.
if(Torch_CUDA_VERSION)
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(Torch_CUDA_VERSION AND CMAKE_CUDA_COMPILER)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    # The driver compiles the PTX for any card that has no machine code here.
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual 80-real 90-real)
  endif()
  enable_language(CUDA)
  set(CMAKE_CUDA_STANDARD 17)
  set(KETTLE_CUDA_KERNELS ON)
endif()
