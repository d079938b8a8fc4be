kettle_library(support
  SOURCES digest.cpp files.cpp folders.cpp text.cpp
  USES fmt::fmt nlohmann_json::nlohmann_json xxhash::xxhash)
