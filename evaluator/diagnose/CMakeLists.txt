# Judging patterns across cases needs no tensors, and so is built and tested without LibTorch.
kettle_library(causes SOURCES causes.cpp USES kettle_result)

kettle_library(diagnose
  SOURCES allocation_watch.cpp boundaries.cpp case_exam.cpp examine.cpp examine_own.cpp
          guarded_block.cpp mismatch.cpp mismatch_map.cpp problem.cpp rearranged.cpp returned.cpp
          rig.cpp rounding.cpp scaled.cpp seeds.cpp staleness.cpp symptoms.cpp trace.cpp
          yardsticks.cpp
  USES kettle_causes kettle_harness kettle_process)

# Each of these files would parse the same LibTorch headers, for several seconds.
set_target_properties(kettle_diagnose PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 7)
