#pragma once

namespace kettle {

/// Leaves unused room after every CPU tensor made from now on.
///
/// On a GPU, tensors are cut from large blocks, so a kernel that overruns one by part of a tile
/// still passes. Without this, the same kernel run on the CPU would corrupt the heap and crash.
void pad_cpu_tensors();

}  // namespace kettle
