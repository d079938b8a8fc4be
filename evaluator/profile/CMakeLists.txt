kettle_library(profile SOURCES machine_code.cpp profile.cpp timeline.cpp USES kettle_contest)
