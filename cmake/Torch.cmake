# Defines Torch::Torch and Torch::Python for the torch that LocateTorch.cmake found.
#
# torch's own CMake package is not used, because for a CUDA build it demands the CUDA Toolkit,
# which Kettle does not need. driver/worker_build/recipe.cpp does the same at run time.

# pip keeps everything in the package; conda moves much of it to the environment's own folders.
set(roots ${Torch_PACKAGE} ${python_prefix})

# Gives `target` a library or a header's folder. Nothing is cached, since torch may be replaced.
function(torch_link target name)
  find_library(found ${name} PATHS ${roots} PATH_SUFFIXES lib NO_DEFAULT_PATH NO_CACHE REQUIRED)
  target_link_libraries(${target} INTERFACE ${found})
endfunction()

function(torch_include target header)
  find_path(found ${header} HINTS ${roots} PATH_SUFFIXES include NO_CACHE REQUIRED)
  target_include_directories(${target} INTERFACE ${found})
endfunction()

add_library(Torch::Torch INTERFACE IMPORTED)

# torch's headers include a copy of fmt, of another version than the one that Kettle links. This
# folder comes first and holds only a link to the right one.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/before-torch)
file(CREATE_LINK ${KETTLE_FMT_HEADERS} ${PROJECT_BINARY_DIR}/before-torch/fmt SYMBOLIC)
target_include_directories(Torch::Torch INTERFACE ${PROJECT_BINARY_DIR}/before-torch)

torch_include(Torch::Torch ATen/ATen.h)
torch_link(Torch::Torch c10)
torch_link(Torch::Torch torch_cpu)
if(Torch_CUDA_VERSION)
  torch_link(Torch::Torch torch_cuda)
  # It registers its kernels as it loads. No symbol refers to it, so the linker would drop it.
  target_link_options(Torch::Torch INTERFACE -Wl,--no-as-needed)
endif()
# Its libraries find their own dependencies at run time, by paths that the linker does not follow.
target_link_options(Torch::Torch INTERFACE -Wl,--allow-shlib-undefined)
# Also rebuilds every object when torch changes, whatever the times of its headers.
target_compile_definitions(Torch::Torch INTERFACE KETTLE_TORCH_VERSION="${Torch_VERSION_TEXT}")

add_library(Torch::Python INTERFACE IMPORTED)
torch_include(Torch::Python pybind11/pybind11.h)
torch_link(Torch::Python torch_python)
target_link_libraries(Torch::Python INTERFACE Torch::Torch)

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
