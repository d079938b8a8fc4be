//!POPCORN leaderboard matmul_v2
// kettle: nvcc -lcublas -lcublasLt
// Chooses among cuBLAS's own kernels. It has none of its own.
//
// The tolerance is below fp16's spacing, so a result has to round as cuBLAS's default does. The
// first call for a shape times cuBLASLt's candidates that sum in one piece, and keeps the fastest
// that gives the default's very bits. Only that choice is kept between calls.

#include <array>
#include <map>
#include <optional>

#include <cublasLt.h>
#include <cublas_v2.h>
#include <kettle/submission.h>

constexpr int max_candidates = 16;
constexpr int timing_rounds = 8;
constexpr size_t workspace_bytes = 32 << 20;
constexpr float one = 1;
constexpr float zero = 0;

void check_cublas(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) {
    throw kettle::Error(cublasGetStatusString(status), KETTLE_CUDA_ERROR);
  }
}

__global__ void find_difference(const uint16_t* a, const uint16_t* b, int64_t count, int* differs) {
  const int64_t i = (int64_t{blockIdx.x} * blockDim.x) + threadIdx.x;
  if (i < count && a[i] != b[i]) *differs = 1;
}

// Nothing stands for cuBLAS's default.
using Algorithm = std::optional<cublasLtMatmulAlgo_t>;

// cuBLAS is column-major, so it sees each matrix transposed: (a b)' = b' a'.
class Product {
 public:
  explicit Product(kettle::Call& call)
      : a_(call.tensor(0).data()),
        b_(call.tensor(1).data()),
        m_(static_cast<int>(call.tensor(0).size(0))),
        k_(static_cast<int>(call.tensor(0).size(1))),
        n_(static_cast<int>(call.tensor(1).size(1))),
        workspace_(call.scratch<char>(workspace_bytes)) {
    check_cublas(cublasLtMatmulDescInit(&operation_, CUBLAS_COMPUTE_32F, CUDA_R_32F));
    check_cublas(cublasLtMatrixLayoutInit(&a_layout_, CUDA_R_16F, k_, m_, k_));
    check_cublas(cublasLtMatrixLayoutInit(&b_layout_, CUDA_R_16F, n_, k_, n_));
    check_cublas(cublasLtMatrixLayoutInit(&c_layout_, CUDA_R_16F, n_, m_, n_));
  }

  std::array<int, 3> shape() const { return {m_, n_, k_}; }

  void write(void* c, const Algorithm& algorithm) {
    if (algorithm) {
      check_cublas(cublasLtMatmul(light_handle(), &operation_, &one, b_, &b_layout_, a_, &a_layout_,
                                  &zero, c, &c_layout_, c, &c_layout_, &*algorithm, workspace_,
                                  workspace_bytes, nullptr));
    } else {
      check_cublas(cublasGemmEx(handle(), CUBLAS_OP_N, CUBLAS_OP_N, n_, m_, k_, &one, b_,
                                CUDA_R_16F, n_, a_, CUDA_R_16F, k_, &zero, c, CUDA_R_16F, n_,
                                CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
    }
  }

  int list_candidates(cublasLtMatmulHeuristicResult_t* candidates) {
    cublasLtMatmulPreferenceOpaque_t preference;
    check_cublas(cublasLtMatmulPreferenceInit(&preference));
    const auto prefer = [&](cublasLtMatmulPreferenceAttributes_t attribute, auto value) {
      check_cublas(
          cublasLtMatmulPreferenceSetAttribute(&preference, attribute, &value, sizeof value));
    };
    prefer(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, workspace_bytes);
    prefer(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, uint32_t{CUBLASLT_REDUCTION_SCHEME_NONE});
    int count = 0;  // It stays so if there are none.
    cublasLtMatmulAlgoGetHeuristic(light_handle(), &operation_, &b_layout_, &a_layout_, &c_layout_,
                                   &c_layout_, &preference, max_candidates, candidates, &count);
    return count;
  }

 private:
  static cublasHandle_t handle() {
    static cublasHandle_t shared = nullptr;
    if (!shared) check_cublas(cublasCreate(&shared));
    return shared;
  }

  static cublasLtHandle_t light_handle() { return reinterpret_cast<cublasLtHandle_t>(handle()); }

  const void* a_;
  const void* b_;
  int m_;
  int k_;
  int n_;
  void* workspace_;
  cublasLtMatmulDescOpaque_t operation_;
  cublasLtMatrixLayoutOpaque_t a_layout_;
  cublasLtMatrixLayoutOpaque_t b_layout_;
  cublasLtMatrixLayoutOpaque_t c_layout_;
};

bool same_bits(kettle::Call& call, const uint16_t* a, const uint16_t* b, int64_t count) {
  int* flag = call.scratch<int>(1, 1);
  kettle::check(cudaMemsetAsync(flag, 0, sizeof *flag));
  find_difference<<<(count + 255) / 256, 256>>>(a, b, count, flag);
  int differs = 0;
  kettle::check(cudaMemcpy(&differs, flag, sizeof differs, cudaMemcpyDeviceToHost));
  return differs == 0;
}

// Each run follows a write larger than L2, so that it starts as cold as it will be when it counts.
float time_once(kettle::Call& call, Product& product, void* c, const Algorithm& algorithm) {
  constexpr size_t flush_bytes = 256 << 20;
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  kettle::check(cudaEventCreate(&start));
  kettle::check(cudaEventCreate(&stop));
  kettle::check(cudaMemsetAsync(call.scratch<char>(flush_bytes, 2), 0, flush_bytes));
  kettle::check(cudaEventRecord(start));
  product.write(c, algorithm);
  kettle::check(cudaEventRecord(stop));
  kettle::check(cudaEventSynchronize(stop));
  float milliseconds = 0;
  kettle::check(cudaEventElapsedTime(&milliseconds, start, stop));
  kettle::check(cudaEventDestroy(start));
  kettle::check(cudaEventDestroy(stop));
  return milliseconds;
}

Algorithm choose(kettle::Call& call, Product& product, const kettle::Tensor& output) {
  auto* wanted = static_cast<uint16_t*>(output.data());
  auto* trial = static_cast<uint16_t*>(call.allocate(output.dtype(), {output.numel()}).data());
  product.write(wanted, std::nullopt);

  cublasLtMatmulHeuristicResult_t candidates[max_candidates];
  Algorithm contenders[1 + max_candidates] = {};
  int count = 1;
  for (int i = product.list_candidates(candidates) - 1; i >= 0; --i) {
    product.write(trial, candidates[i].algo);
    if (same_bits(call, trial, wanted, output.numel())) contenders[count++] = candidates[i].algo;
  }

  // In turns, since the clock drifts as the card warms. The first round only loads the kernels.
  float totals[1 + max_candidates] = {};
  for (int round = 0; round <= timing_rounds; ++round) {
    for (int i = 0; i < count; ++i) {
      const float time = time_once(call, product, trial, contenders[i]);
      if (round > 0) totals[i] += time;
    }
  }
  int best = 0;
  for (int i = 1; i < count; ++i) best = totals[i] < totals[best] ? i : best;
  return contenders[best];
}

kettle::Tensor custom_kernel(kettle::Call& call) {
  static std::map<std::array<int, 3>, Algorithm> choices;
  const kettle::Tensor output = call.tensor(2);
  if (output.numel() == 0 || call.tensor(0).numel() == 0) {
    kettle::check(cudaMemsetAsync(output.data(), 0, output.numel() * sizeof(uint16_t)));
    return output;
  }
  Product product(call);
  if (!choices.contains(product.shape())) choices[product.shape()] = choose(call, product, output);
  product.write(output.data(), choices[product.shape()]);
  return output;
}

KETTLE_SUBMISSION(custom_kernel)
