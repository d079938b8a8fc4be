# The worker: where a submission runs. evaluator/CMakeLists.txt includes this.
#
# What needs no LibTorch is compiled here and shipped, in libexec/kettle/worker-parts. The rest is
# compiled by driver/worker_build for the user's torch, and also ahead, below, if there is one here.

set(worker ${CMAKE_CURRENT_SOURCE_DIR}/worker)
set(parts ${KETTLE_LIBEXEC}/worker-parts)

kettle_folder(worker/harness/loop USES process protocol)

set(torch_free diagnose/causes.cpp harness/turn_timer.cpp hosts/server.cpp)
list(TRANSFORM torch_free PREPEND ${worker}/)
add_library(kettle_torch_free OBJECT ${torch_free})
target_link_libraries(kettle_torch_free PRIVATE kettle_loop)
set_target_properties(kettle_torch_free PROPERTIES UNITY_BUILD ON)

list(TRANSFORM KETTLE_SHARED_FOLDERS REPLACE ".+" "$<TARGET_OBJECTS:kettle_\\0>" OUTPUT_VARIABLE objects)
add_library(kettle_prebuilt STATIC
  ${objects} $<TARGET_OBJECTS:kettle_loop> $<TARGET_OBJECTS:kettle_torch_free>)
set_target_properties(kettle_prebuilt PROPERTIES
  LINKER_LANGUAGE CXX OUTPUT_NAME kettle ARCHIVE_OUTPUT_DIRECTORY ${parts})

# One file that includes the rest of these folders' sources, so that torch's headers are parsed once.
function(worker_unit name)
  list(TRANSFORM ARGN REPLACE ".+" "${worker}/\\0/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB files CONFIGURE_DEPENDS ${patterns})
  list(REMOVE_ITEM files ${torch_free})
  set(text "")
  if(KETTLE_STATIC_RUNTIME)
    set(text "#define FMT_HEADER_ONLY\n")
  endif()
  foreach(file IN LISTS files)
    cmake_path(RELATIVE_PATH file)
    string(APPEND text "#include \"${file}\"\n")
  endforeach()
  file(CONFIGURE OUTPUT ${parts}/${name}.cpp CONTENT "${text}")
endfunction()

worker_unit(core harness tasks tasks/built_in hosts hosts/native)
worker_unit(probes diagnose)
worker_unit(python hosts/python tasks/python)

set(linked ${KETTLE_FMT} ${KETTLE_YAML})
set(archives "")
foreach(library IN LISTS linked)
  if(NOT TARGET ${library})
    list(APPEND archives ${library})
    continue()
  endif()
  get_target_property(type ${library} TYPE)
  if(type STREQUAL STATIC_LIBRARY)
    list(APPEND archives $<TARGET_FILE:${library}>)
  endif()
endforeach()
add_custom_target(kettle_worker_parts
  COMMAND ${CMAKE_COMMAND} -DDRIVER=$<TARGET_FILE:kettle> -DLIBEXEC=${KETTLE_LIBEXEC}
          -DROOT=${CMAKE_CURRENT_SOURCE_DIR} "-DARCHIVES=${archives}"
          "-DLINKED=${SQLite3_LIBRARIES};${XXHASH_LIBRARY}"
          -P ${PROJECT_SOURCE_DIR}/cmake/GatherWorkerParts.cmake
  DEPENDS kettle kettle_prebuilt VERBATIM)

if(NOT Torch_PACKAGE)
  return()
endif()

kettle_folder(worker/harness        USES loop Torch::Torch EXCEPT ${torch_free})
kettle_folder(worker/tasks          USES harness)
kettle_folder(worker/tasks/built_in USES tasks)
kettle_folder(worker/diagnose       USES process tasks EXCEPT ${torch_free})
kettle_folder(worker/hosts          USES built_in diagnose EXCEPT ${torch_free})
target_sources(kettle_hosts PRIVATE $<TARGET_OBJECTS:kettle_torch_free>)
target_compile_options(kettle_diagnose PRIVATE -O1)  # They only call torch, and are never timed.

if(KETTLE_CUDA_KERNELS)
  file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${worker}/*.cu)
  add_library(kettle_kernels STATIC ${kernels})
  target_include_directories(kettle_kernels PRIVATE .)
  target_link_libraries(kettle_harness PUBLIC kettle_kernels)
  target_compile_definitions(kettle_harness PUBLIC KETTLE_CUDA_KERNELS)
endif()

set(local ${KETTLE_LIBEXEC}/local)
add_executable(kettle-worker worker/hosts/native/native_host.cpp)
target_link_libraries(kettle-worker PRIVATE kettle_hosts)
set_target_properties(kettle-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${local})

file(GLOB module_sources CONFIGURE_DEPENDS worker/hosts/python/*.cpp worker/tasks/python/*.cpp)
Python_add_library(kettle_python MODULE ${module_sources})
target_link_libraries(kettle_python PRIVATE kettle_cache kettle_hosts Torch::Python)
set_target_properties(kettle_python PROPERTIES
  OUTPUT_NAME kettle_harness LIBRARY_OUTPUT_DIRECTORY ${local} UNITY_BUILD ON)

# Written last, since the driver trusts the two by it: see `TorchPackage::abi`.
file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/built-for
     CONTENT "${Torch_VERSION_TEXT} ${Torch_CUDA_VERSION} ${python_abi}")
add_custom_command(OUTPUT ${local}/built-for
  COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_BINARY_DIR}/built-for ${local}/built-for
  DEPENDS kettle-worker kettle_python ${CMAKE_CURRENT_BINARY_DIR}/built-for VERBATIM)
add_custom_target(kettle_worker_ahead DEPENDS ${local}/built-for)
set(worker_built_ahead kettle_worker_ahead)
