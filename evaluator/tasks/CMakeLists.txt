kettle_library(tasks
  SOURCES conv2d.cpp grayscale.cpp histogram.cpp matmul.cpp prefixsum.cpp sort.cpp tasks.cpp
          vectoradd.cpp vectorsum.cpp
  USES kettle_harness)

if(KETTLE_CUDA_KERNELS)
  target_sources(kettle_kernels PRIVATE scale_and_sum.cu)
endif()

# Each of these small files would parse the same LibTorch headers, for several seconds.
set_target_properties(kettle_tasks PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
