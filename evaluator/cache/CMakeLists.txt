kettle_library(cache SOURCES build_cache.cpp build_trace.cpp manifest.cpp USES kettle_process)

add_library(kettle_tracer MODULE tracer.cpp)
target_include_directories(kettle_tracer PRIVATE ${PROJECT_SOURCE_DIR}/evaluator)
# Fortified headers, as on Ubuntu, define their own `open`.
target_compile_options(kettle_tracer PRIVATE -fno-exceptions -U_FORTIFY_SOURCE)
target_link_options(kettle_tracer PRIVATE LINKER:--as-needed)
target_link_libraries(kettle_tracer PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(kettle_tracer PROPERTIES
  PREFIX "" OUTPUT_NAME build-tracer LIBRARY_OUTPUT_DIRECTORY ${KETTLE_LIBEXEC})
