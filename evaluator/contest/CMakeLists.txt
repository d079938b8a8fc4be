kettle_library(contest
  SOURCES compare.cpp cpp_constants.cpp entrant.cpp journal.cpp journal_folder.cpp parameters.cpp
          python_constants.cpp revision.cpp screening.cpp slurm.cpp sweep.cpp typed_value.cpp
  USES kettle_review)
