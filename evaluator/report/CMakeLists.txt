kettle_library(report
  SOURCES console.cpp findings_text.cpp terminal_report.cpp
  USES kettle_result)
