kettle_library(spec
  SOURCES case.cpp catalog.cpp dialect.cpp directives.cpp job.cpp library.cpp needs.cpp
          quirks.cpp task_spec.cpp yaml.cpp yaml_builder.cpp
  USES kettle_support yaml-cpp::yaml-cpp ${CMAKE_DL_LIBS})
