kettle_library(worker
  SOURCES host.cpp server.cpp worker.cpp
  USES kettle_diagnose kettle_tasks)

add_executable(kettle-worker native_host.cpp)
target_link_libraries(kettle-worker PRIVATE kettle_worker)
set_target_properties(kettle-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${KETTLE_LIBEXEC})

# The Python host is a folder that the interpreter runs: this module beside a copy of python/.
set(python_host ${KETTLE_LIBEXEC}/python-host)
Python_add_library(kettle_python MODULE
  python_files.cpp python_host.cpp python_module.cpp python_task.cpp)
target_link_libraries(kettle_python PRIVATE kettle_cache kettle_worker Torch::Python)
set_property(SOURCE python_files.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)  # It needs no LibTorch.
set_target_properties(kettle_python PROPERTIES
  OUTPUT_NAME kettle_harness LIBRARY_OUTPUT_DIRECTORY ${python_host} UNITY_BUILD ON)

file(GLOB_RECURSE python_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/python
     python/*.py)
foreach(file IN LISTS python_files)
  add_custom_command(OUTPUT ${python_host}/${file} DEPENDS python/${file}
    COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/python/${file} ${python_host}/${file}
    VERBATIM)
  list(APPEND python_copies ${python_host}/${file})
endforeach()
add_custom_target(kettle_python_files ALL DEPENDS ${python_copies})
