find_package(benchmark REQUIRED)

add_executable(kettle-benchmarks harness_benchmarks.cpp spec_benchmarks.cpp)
target_link_libraries(kettle-benchmarks PRIVATE kettle_tasks benchmark::benchmark)
target_compile_definitions(kettle-benchmarks PRIVATE KETTLE_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
set_target_properties(kettle-benchmarks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Only that each one runs. Their figures are in docs/performance.md.
add_test(NAME benchmarks COMMAND kettle-benchmarks --benchmark_min_time=0.001)
