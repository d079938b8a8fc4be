# Defines Torch::Torch and Torch::Python for the LibTorch inside Python's torch package.
#
# torch's own CMake package is not used, because for a CUDA build it demands the CUDA Toolkit,
# which Kettle does not need. Importing torch takes seconds, so its files are read instead.

# Describes the torch of the interpreter that the arguments start, unless one is already found.
macro(locate_torch)
  if(NOT Torch_PACKAGE)
    execute_process(COMMAND ${ARGN} ${CMAKE_CURRENT_LIST_DIR}/locate_torch.py
      OUTPUT_VARIABLE located OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_VARIABLE remark)
    list(POP_FRONT located
         Torch_PACKAGE Torch_VERSION_TEXT python_prefix python_version Torch_CUDA_VERSION)
    if(NOT python_version STREQUAL KETTLE_PYTHON_VERSION)
      unset(Torch_PACKAGE)
    elseif(remark)
      message(WARNING "${remark}")
    endif()
  endif()
endmacro()

if(NOT SKBUILD)
  locate_torch(${Python_EXECUTABLE})
  set(remedy "name another Python with -DPython_EXECUTABLE, or build with tools/kettle")
  set(asked ${Python_EXECUTABLE})
elseif(NOT "$ENV{KETTLE_PYTHON}" STREQUAL "")
  locate_torch($ENV{KETTLE_PYTHON} -E)
  set(remedy "or set KETTLE_PYTHON to another Python")
  set(asked $ENV{KETTLE_PYTHON})
else()
  # A build requirement would download a second torch, perhaps of another version. So the user's
  # own is found outside the isolated build: pip hides it with variables that -E ignores, while uv
  # and `build` make a new environment, and leave the user's further along PATH.
  locate_torch(${Python_EXECUTABLE})
  locate_torch(${Python_EXECUTABLE} -E)
  cmake_path(CONVERT "$ENV{PATH}" TO_CMAKE_PATH_LIST folders)
  foreach(folder IN LISTS folders)
    locate_torch(${folder}/python3 -E)
  endforeach()
  set(remedy "activate an environment that has one, or set KETTLE_PYTHON to its Python")
  set(asked "The build")
endif()
if(NOT Torch_PACKAGE)
  message(FATAL_ERROR "${asked} has no torch for Python ${KETTLE_PYTHON_VERSION}, and Kettle is "
                      "built against yours. Install one, ${remedy}. The board's is:\n"
                      "  pip install torch==2.12.0 numpy")
endif()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${Torch_PACKAGE}/version.py)
message(STATUS "Found torch ${Torch_VERSION_TEXT}: ${Torch_PACKAGE}")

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
get_target_property(fmt_folders fmt::fmt INTERFACE_INCLUDE_DIRECTORIES)
list(GET fmt_folders 0 fmt_folder)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/before-torch)
file(CREATE_LINK ${fmt_folder}/fmt ${PROJECT_BINARY_DIR}/before-torch/fmt SYMBOLIC)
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
