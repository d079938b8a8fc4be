kettle_library(contest
  SOURCES compare.cpp entrant.cpp journal.cpp parameters.cpp revision.cpp screening.cpp slurm.cpp
          sweep.cpp
  USES kettle_review)
