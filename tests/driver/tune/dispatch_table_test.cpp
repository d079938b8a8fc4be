#include "driver/tune/dispatch_table.h"

#include <gtest/gtest.h>

namespace kettle {
namespace {

TEST(DispatchTable, ItIsKeyedByTheNumbersThatDifferAndSpeltAsTheSourceIs) {
  const Parameters narrow = {{"TILE", "16"}, {"FUSED", "0"}};
  const Parameters wide = {{"TILE", "64"}, {"FUSED", "1"}};
  const Sweep sweep = {.points = {{.parameters = wide}},
                       .axes = {{"TILE", {}}, {"FUSED", {}}},
                       .winners = {{"m: 8; n: 1; k: 4; seed: 1", narrow, 2500},
                                   {"m: 9; n: 2; k: 4; seed: 2", wide, 3000},
                                   {"m: 9; n: 2; k: 4; seed: 3; data: sorted", narrow, 4000}}};
  const Source source = parse_source("k.cu", "#define TILE 32u\nconstexpr bool FUSED = true;\n");
  EXPECT_EQ(dispatch_table(source, {}, sweep), R"(    // launch<TILE, FUSED>
    if (m == 8 && n == 1) return launch<16u, false>(call);  // 2.50 µs
    if (m == 9 && n == 2) return launch<64u, true>(call);  // 3.00 µs
    // if (m == 9 && n == 2) return launch<16u, false>(call); would suit 'm: 9; n: 2; k: 4; seed: 3; data: sorted'
    return launch<64u, true>(call);
)");
}

}  // namespace
}  // namespace kettle
