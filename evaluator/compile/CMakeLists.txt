kettle_library(compile
  SOURCES build.cpp build_cache.cpp dependencies.cpp source.cpp toolchain.cpp
  USES kettle_process kettle_result)
