# Describes this Python's torch in Torch_PACKAGE and the variables beside it, if it has one.

execute_process(COMMAND ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_LIST_DIR}/locate_torch.py
  OUTPUT_VARIABLE located OUTPUT_STRIP_TRAILING_WHITESPACE)
if(located)
  list(POP_FRONT located Torch_PACKAGE Torch_VERSION_TEXT python_prefix python_abi Torch_CUDA_VERSION)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${Torch_PACKAGE}/version.py)
  message(STATUS "Found torch ${Torch_VERSION_TEXT}: ${Torch_PACKAGE}")
else()
  message(STATUS "${Python_EXECUTABLE} has no torch: the worker will be built when first needed")
endif()
