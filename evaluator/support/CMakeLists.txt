kettle_library(support
  SOURCES digest.cpp file_digests.cpp files.cpp folders.cpp json_input.cpp temporary_folder.cpp
          text.cpp
  USES fmt::fmt nlohmann_json::nlohmann_json xxhash::xxhash)
