include(EmbedScript)

# What both sides share.
kettle_folder(support  USES fmt::fmt nlohmann_json::nlohmann_json xxhash::xxhash)
kettle_folder(process  USES support)
kettle_folder(cache    USES process)
kettle_folder(boards   USES support yaml-cpp::yaml-cpp)
kettle_folder(result   USES boards Boost::headers)
kettle_folder(protocol USES result ${CMAKE_DL_LIBS})

# The driver: the program `kettle`.
kettle_folder(driver/machine      USES process result ${CMAKE_DL_LIBS})
kettle_folder(driver/build        USES cache result)
kettle_folder(driver/check/upload USES build)
kettle_folder(driver/plan         USES machine protocol upload)
kettle_folder(driver/starters     USES plan)
kettle_folder(driver/workers      USES plan)
kettle_folder(driver/evaluate     USES workers)
kettle_folder(driver/check        USES evaluate)
kettle_folder(driver/pack         USES check)
kettle_folder(driver/tune         USES evaluate)
kettle_folder(driver/profile      USES evaluate)
kettle_folder(driver/remote       USES pack profile tune Threads::Threads)
kettle_folder(driver/history      USES evaluate SQLite::SQLite3)
kettle_folder(driver/report       USES result benchmark::benchmark Threads::Threads)
kettle_folder(driver/report/pages USES history report)
kettle_folder(driver/cli          USES pages remote starters CLI11::CLI11)

# The worker: where a submission runs.
kettle_folder(worker/harness/loop   USES process protocol)
kettle_folder(worker/harness        USES loop Torch::Torch)
kettle_folder(worker/tasks          USES harness)
kettle_folder(worker/tasks/built_in USES tasks)
kettle_folder(worker/diagnose       USES process tasks)
kettle_folder(worker/hosts          USES built_in diagnose)

set_target_properties(kettle_built_in kettle_cli PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
embed_script(kettle_pages driver/report/pages/diff_picker.js)
target_compile_definitions(kettle_remote PUBLIC KETTLE_VERSION="${PROJECT_VERSION}")
set_property(SOURCE driver/machine/installation.cpp PROPERTY COMPILE_DEFINITIONS
  KETTLE_BUILD_PYTHON="${KETTLE_BUILD_PYTHON}"
  KETTLE_PYTHON_VERSION="${KETTLE_PYTHON_VERSION}"
  KETTLE_TORCH_VERSION="${Torch_VERSION_TEXT}"
  KETTLE_TORCH_CUDA="${Torch_CUDA_VERSION}")

if(KETTLE_CUDA_KERNELS)
  add_library(kettle_kernels STATIC
    worker/harness/count_mismatches.cu worker/tasks/built_in/scale_and_sum.cu)
  target_include_directories(kettle_kernels PRIVATE .)
  target_link_libraries(kettle_harness PUBLIC kettle_kernels)
  target_compile_definitions(kettle_harness PUBLIC KETTLE_CUDA_KERNELS)
endif()

add_executable(kettle driver/main.cpp)
target_link_libraries(kettle PRIVATE kettle_cli)
set_target_properties(kettle PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_executable(kettle-worker worker/hosts/native/native_host.cpp)
target_link_libraries(kettle-worker PRIVATE kettle_hosts)
set_target_properties(kettle-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${KETTLE_LIBEXEC})

# The Python host is a folder that the interpreter runs: this module beside a copy of worker/python.
set(python_host ${KETTLE_LIBEXEC}/python-host)
file(GLOB module_sources CONFIGURE_DEPENDS worker/hosts/python/*.cpp worker/tasks/python/*.cpp)
Python_add_library(kettle_python MODULE ${module_sources})
target_link_libraries(kettle_python PRIVATE kettle_cache kettle_hosts Torch::Python)
set_target_properties(kettle_python PROPERTIES
  OUTPUT_NAME kettle_harness LIBRARY_OUTPUT_DIRECTORY ${python_host} UNITY_BUILD ON)

set(python_source ${CMAKE_CURRENT_SOURCE_DIR}/worker/python)
file(GLOB_RECURSE python_files CONFIGURE_DEPENDS RELATIVE ${python_source} ${python_source}/*.py)
foreach(file IN LISTS python_files)
  add_custom_command(OUTPUT ${python_host}/${file} DEPENDS ${python_source}/${file}
    COMMAND ${CMAKE_COMMAND} -E copy ${python_source}/${file} ${python_host}/${file} VERBATIM)
  list(APPEND python_copies ${python_host}/${file})
endforeach()

add_library(kettle_tracer MODULE cache/tracer/tracer.cpp)
target_include_directories(kettle_tracer PRIVATE .)
# Fortified headers, as on Ubuntu, define their own `open`.
target_compile_options(kettle_tracer PRIVATE -fno-exceptions -U_FORTIFY_SOURCE)
target_link_libraries(kettle_tracer PRIVATE -Wl,--as-needed ${CMAKE_DL_LIBS})
set_target_properties(kettle_tracer PROPERTIES
  PREFIX "" OUTPUT_NAME build-tracer LIBRARY_OUTPUT_DIRECTORY ${KETTLE_LIBEXEC})

# Every packed file carries the bridge as text. It is built here for the warnings and the linter.
add_library(kettle_bridge OBJECT driver/pack/launcher/kettle_bridge.cpp)
target_include_directories(kettle_bridge PRIVATE include)

add_custom_target(kettle_programs ALL
  COMMAND ${CMAKE_COMMAND} -DROOT=${CMAKE_CURRENT_SOURCE_DIR}
          -P ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake
  DEPENDS kettle kettle-worker kettle_python kettle_tracer ${python_copies} VERBATIM)
