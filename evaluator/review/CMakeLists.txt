kettle_library(review
  SOURCES check.cpp evaluate.cpp explain.cpp pack.cpp replay.cpp sanitizer.cpp seed_findings.cpp
          session.cpp time_findings.cpp upload_review.cpp
  USES kettle_runner kettle_upload)
