// What nvcc declares and clang's own CUDA headers lack, so that clang-tidy can parse the kernels.
#pragma once

__device__ void __stcs(float* address, float value);
__device__ void __stcs(float4* address, float4 value);
