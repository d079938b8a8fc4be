find_package(GTest REQUIRED CONFIG)
include(GoogleTest)

# A test that needs a GPU exits with this where there is none, and so is reported as skipped.
set(skipped 77)

function(kettle_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_USES})
  target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(${name} PRIVATE KETTLE_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
  target_compile_options(${name} PRIVATE -O0)  # Halves the time to compile them.
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# The folders here mirror those of evaluator/. Only the worker's link LibTorch.
file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS *_test.cpp)
set(worker_sources ${unit_sources})
list(FILTER unit_sources EXCLUDE REGEX "/tests/(gpu|worker)/")
list(FILTER worker_sources INCLUDE REGEX "/tests/worker/")

kettle_test_program(unit_tests SOURCES ${unit_sources} USES kettle_cli GTest::gmock_main)
gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 60 LABELS quick)

kettle_test_program(worker_tests SOURCES ${worker_sources} USES kettle_hosts GTest::gmock_main)
add_test(NAME worker COMMAND worker_tests)
set_tests_properties(worker PROPERTIES LABELS quick)

kettle_test_program(print_schedule SOURCES worker/harness/loop/print_schedule.cpp USES kettle_loop)

kettle_test_program(print_installation SOURCES install/print_installation.cpp USES kettle_machine)

kettle_test_program(gpu_tests
  SOURCES gpu/fused_compare_test.cpp gpu/quick_solving_test.cpp
  USES kettle_built_in GTest::gtest)
add_test(NAME gpu.tensors COMMAND gpu_tests)
set_tests_properties(gpu.tensors PROPERTIES LABELS gpu SKIP_RETURN_CODE ${skipped})

add_subdirectory(fuzz)

# Stands in for the driver, so that choosing a GPU is tested where there is none.
add_library(fake_driver SHARED driver/machine/fake_driver.cpp)
set_target_properties(fake_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 CXX_VISIBILITY_PRESET default
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/fake-driver)

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} end_to_end/test_*.py
     gpu/test_*.py install/test_*.py)
foreach(script IN LISTS scripts)
  string(REGEX REPLACE "(.*)/test_(.*)\\.py" "\\1.\\2" name ${script})
  add_test(NAME ${name} COMMAND ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} -v)
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE ${skipped}
    ENVIRONMENT "KETTLE_UNDER_TEST=${PROJECT_BINARY_DIR};PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}")
  if(name MATCHES "^gpu")
    set_tests_properties(${name} PROPERTIES LABELS gpu)
  elseif(name MATCHES "^install\\.(other_machine|pip|worker_build)$")
    # They share one build of the worker, and would each hold a job while they wait for it.
    set_tests_properties(${name} PROPERTIES RESOURCE_LOCK remembered_objects)
  elseif(name MATCHES "\\.(boundary|build_folder|commands|declarations|inputs|released)$")
    set_tests_properties(${name} PROPERTIES LABELS quick)
  endif()
endforeach()

# These keep one core busy for minutes, so they start first, while there is work for the others.
set_tests_properties(install.other_torch install.other_machine PROPERTIES COST 1000)
# It compiles the whole driver again, on every core.
set_tests_properties(install.wheel PROPERTIES RUN_SERIAL ON TIMEOUT 1800)

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/CTestCustom.cmake @ONLY CONTENT [=[
set(CTEST_CUSTOM_POST_TEST
  [["@Python_EXECUTABLE@" -B "@CMAKE_CURRENT_SOURCE_DIR@/shared_workers.py" "@PROJECT_BINARY_DIR@"]])
]=])
