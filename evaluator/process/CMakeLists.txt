kettle_library(process
  SOURCES captured_output.cpp channel.cpp child.cpp command.cpp environment.cpp file_lock.cpp
          interrupt.cpp keeper.cpp
  USES kettle_support)
