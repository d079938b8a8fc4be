kettle_library(runner
  SOURCES contender.cpp device_choice.cpp device_lock.cpp follow.cpp gpu_activity.cpp gpus.cpp
          installation.cpp library_copy.cpp native_engine.cpp official_engine.cpp plan.cpp
          shortfall.cpp supervise_phase.cpp supervise_probes.cpp system.cpp task_files.cpp
          torch_package.cpp warm_server.cpp workers.cpp
  USES kettle_compile)

set_property(SOURCE installation.cpp PROPERTY COMPILE_DEFINITIONS
  KETTLE_BUILD_PYTHON="${KETTLE_BUILD_PYTHON}"
  KETTLE_PYTHON_VERSION="${KETTLE_PYTHON_VERSION}"
  KETTLE_TORCH_VERSION="${Torch_VERSION_TEXT}"
  KETTLE_TORCH_CUDA="${Torch_CUDA_VERSION}")
