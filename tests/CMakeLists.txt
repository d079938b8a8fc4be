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
endfunction()

kettle_test_program(unit_tests
  SOURCES cache/build_cache_test.cpp compile/source_test.cpp compile/tokens_test.cpp
          contest/journal_test.cpp contest/parameters_test.cpp contest/ranking_test.cpp
          diagnose/causes_test.cpp harness/loop_test.cpp process/child_test.cpp
          profile/timeline_test.cpp report/format_test.cpp report/html_test.cpp result/ratio_test.cpp
          result/record_test.cpp result/result_test.cpp review/judgement_test.cpp
          runner/shortfall_test.cpp runner/supervise_test.cpp spec/case_test.cpp spec/catalog_test.cpp
          spec/dialect_test.cpp spec/directives_test.cpp spec/job_test.cpp spec/task_spec_test.cpp
          support/files_test.cpp support/text_test.cpp upload/rules_test.cpp
  USES kettle_causes kettle_loop kettle_report kettle_profile GTest::gmock_main)
gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 60)

kettle_test_program(print_schedule SOURCES harness/print_schedule.cpp USES kettle_loop)

kettle_test_program(tensor_tests
  SOURCES harness/compare_test.cpp tasks/tasks_test.cpp
  USES kettle_tasks GTest::gmock_main)
add_test(NAME tensors COMMAND tensor_tests)

kettle_test_program(gpu_tests
  SOURCES gpu/fused_compare_test.cpp gpu/quick_solving_test.cpp
  USES kettle_tasks GTest::gtest)
add_test(NAME gpu.tensors COMMAND gpu_tests)
set_tests_properties(gpu.tensors PROPERTIES LABELS gpu SKIP_RETURN_CODE ${skipped})

add_subdirectory(fuzz)

# Stands in for the driver, so that choosing a GPU is tested where there is none.
add_library(fake_driver SHARED runner/fake_driver.cpp)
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
  endif()
endforeach()
