/* Includes no header of Kettle's: like a library built long ago, it knows only these offsets. */
#include <stdint.h>

#define AT(type, base, offset) (*(type*)((char*)(base) + (offset)))

typedef struct {
  float* data;
  int32_t device[2], ndim;
  uint32_t dtype;
  const int64_t *shape, *strides;
  uint64_t byte_offset;
} Tensor;

typedef const Tensor* (*Allocate)(void*, uint32_t, int32_t, const int64_t*);
typedef void* (*Scratch)(void*, uint32_t, uint64_t);
typedef int32_t (*ReturnTensor)(void*, const Tensor*);
typedef int32_t (*ReturnList)(void*, const Tensor*, int32_t);
typedef void (*SetError)(void*, const char*);

static int32_t sum(void* call, const Tensor* x) {
  double* total = AT(Scratch, call, 40)(call, 0, sizeof(double));
  const Tensor* result = AT(Allocate, call, 32)(call, x->dtype, 0, 0);
  *total = 0;
  for (int64_t i = 0; i < x->shape[0]; ++i) *total += x->data[i];
  *result->data = *total;
  return AT(ReturnTensor, call, 48)(call, result);
}

static int32_t affine(void* call, const Tensor* x, double scale, int64_t shift) {
  Tensor results[2];
  for (int i = 0; i < 2; ++i) results[i] = *AT(Allocate, call, 32)(call, x->dtype, 1, x->shape);
  for (int64_t i = 0; i < x->shape[0]; ++i) {
    results[0].data[i] = x->data[i] * scale;
    results[1].data[i] = x->data[i] + shift;
  }
  return AT(ReturnList, call, 56)(call, results, 2);
}

static int32_t run(void* call) {
  void** arguments = AT(void**, call, 8);
  const Tensor* x = &AT(Tensor, arguments[0], 8);
  if (x->shape[0] == 13) {
    AT(SetError, call, 64)(call, "thirteen");
    return 1;
  }
  if (AT(int32_t, call, 4) == 2) return sum(call, x);
  return affine(call, x, AT(double, arguments[1], 64), AT(int64_t, arguments[2], 56));
}

const struct {
  uint32_t size, abi_version;
  int32_t device_type;
  int32_t (*run)(void*);
} kettle_submission = {24, 1, 1, run};
