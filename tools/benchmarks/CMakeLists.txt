function(kettle_benchmark_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_USES} benchmark::benchmark)
  target_compile_definitions(${name} PRIVATE KETTLE_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endfunction()

kettle_benchmark_program(kettle-benchmarks
  SOURCES harness_benchmarks.cpp journal_benchmarks.cpp spec_benchmarks.cpp
  USES kettle_built_in kettle_tune)
kettle_benchmark_program(kettle-kernel-benchmarks
  SOURCES kernel_benchmarks.cpp USES kettle_built_in kettle_plan)

# Only that each one runs. Their figures are in docs/performance.md and docs/kernels.md.
add_test(NAME benchmarks COMMAND kettle-benchmarks --benchmark_min_time=0.001)
add_test(NAME gpu.kernel_benchmarks COMMAND kettle-kernel-benchmarks --benchmark_min_time=0.001)
set_tests_properties(gpu.kernel_benchmarks PROPERTIES LABELS gpu SKIP_RETURN_CODE 77)
# A benchmark whose own check fails says so, and still exits with 0.
set_tests_properties(benchmarks gpu.kernel_benchmarks PROPERTIES
  FAIL_REGULAR_EXPRESSION "ERROR OCCURRED")
