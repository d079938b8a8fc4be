kettle_library(upload
  SOURCES architectures.cpp banned_word.cpp directive_rules.cpp file_rules.cpp kernel_guard.cpp
          lines.cpp
  USES kettle_pack)
