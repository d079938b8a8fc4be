kettle_library(pack SOURCES local_files.cpp packed_text.cpp USES kettle_compile)

# Every packed file carries the bridge as text. It is built here for the warnings and the linter.
add_library(kettle_bridge OBJECT launcher/kettle_bridge.cpp)
target_include_directories(kettle_bridge PRIVATE ${PROJECT_SOURCE_DIR}/evaluator/include)
