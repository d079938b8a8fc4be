#pragma once

#include "driver/machine/gpus.h"
#include "result/result.h"

namespace kettle {

std::string cpu_model();

/// This machine as KernelBot describes its runners. `gpu` is the one in use, or null.
System describe_system(const GpuSurvey& survey, const Gpu* gpu);

}  // namespace kettle
