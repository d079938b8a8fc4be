kettle_library(report
  SOURCES benchmark_json.cpp charts.cpp console.cpp contest_text.cpp findings_text.cpp html.cpp
          terminal_report.cpp
  USES kettle_result benchmark::benchmark)
