kettle_library(result
  SOURCES flat_result.cpp record.cpp result.cpp result_json.cpp seed_risk.cpp statistics.cpp
          time_format.cpp
  USES kettle_spec)
