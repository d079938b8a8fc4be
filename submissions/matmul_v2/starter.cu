//!POPCORN leaderboard matmul_v2
// kettle: nvcc -lcublas
// Calls cuBLAS. The tolerance is below fp16's spacing, so a result has to round as cuBLAS's does.

#include <cublas_v2.h>
#include <kettle/submission.h>

void check_cublas(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) {
    throw kettle::Error(cublasGetStatusString(status), KETTLE_CUDA_ERROR);
  }
}

kettle::Tensor custom_kernel(kettle::Call& call) {
  static cublasHandle_t handle = nullptr;
  if (!handle) check_cublas(cublasCreate(&handle));

  const kettle::Tensor a = call.tensor(0);
  const kettle::Tensor b = call.tensor(1);
  const kettle::Tensor product = call.tensor(2);
  const auto m = static_cast<int>(a.size(0));
  const auto k = static_cast<int>(a.size(1));
  const auto n = static_cast<int>(b.size(1));
  const float one = 1;
  const float zero = 0;
  // cuBLAS is column-major, so it sees each matrix transposed: (a b)' = b' a'.
  check_cublas(cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b.data(), CUDA_R_16F,
                            n, a.data(), CUDA_R_16F, k, &zero, product.data(), CUDA_R_16F, n,
                            CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
  return product;
}

KETTLE_SUBMISSION(custom_kernel)
