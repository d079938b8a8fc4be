kettle_library(result
  SOURCES contest.cpp contest_json.cpp finding.cpp flat_result.cpp ratio.cpp record.cpp
          result.cpp result_json.cpp seed_risk.cpp statistics.cpp time_format.cpp
  USES kettle_spec)
