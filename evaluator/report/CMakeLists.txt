kettle_library(report
  SOURCES console.cpp terminal_report.cpp time_format.cpp
  USES kettle_result)
