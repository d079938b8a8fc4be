add_executable(kettle
  boards.cpp doctor.cpp evaluate.cpp json_output.cpp main.cpp new.cpp pack.cpp stop.cpp watch.cpp)
target_link_libraries(kettle PRIVATE kettle_report kettle_review CLI11::CLI11)
target_compile_definitions(kettle PRIVATE KETTLE_VERSION="${PROJECT_VERSION}")
set_target_properties(kettle PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
