kettle_library(result
  SOURCES flat_result.cpp record.cpp result.cpp result_json.cpp statistics.cpp
  USES kettle_spec)
