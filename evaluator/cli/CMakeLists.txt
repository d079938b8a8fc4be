add_executable(kettle
  boards.cpp compare.cpp doctor.cpp evaluate.cpp main.cpp new.cpp old_results.cpp outputs.cpp
  pack.cpp profile.cpp report.cpp reporting.cpp stop.cpp sweep.cpp watch.cpp)
target_link_libraries(kettle PRIVATE kettle_report kettle_profile CLI11::CLI11)
target_compile_definitions(kettle PRIVATE KETTLE_VERSION="${PROJECT_VERSION}")
set_target_properties(kettle PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
