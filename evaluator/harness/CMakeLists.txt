# The loop knows nothing of tensors, so that it is built and tested without LibTorch.
kettle_library(loop SOURCES graph_sampler.cpp loop.cpp sampler.cpp USES kettle_result)

kettle_library(harness
  SOURCES abi_tensor.cpp compare.cpp fused_compare.cpp native_submission.cpp
          padded_allocator.cpp task.cpp tensor_subject.cpp torch_timer.cpp turn_taker.cpp
  USES kettle_loop Torch::Torch)

if(KETTLE_CUDA_KERNELS)
  add_library(kettle_kernels STATIC count_mismatches.cu)
  target_include_directories(kettle_kernels PRIVATE ${PROJECT_SOURCE_DIR}/evaluator)
  target_link_libraries(kettle_harness PUBLIC kettle_kernels)
  target_compile_definitions(kettle_harness PUBLIC KETTLE_CUDA_KERNELS)
endif()
