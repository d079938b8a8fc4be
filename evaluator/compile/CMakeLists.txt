kettle_library(compile
  SOURCES build.cpp source.cpp tokens.cpp toolchain.cpp
  USES kettle_cache kettle_result)
