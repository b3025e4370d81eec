#include <gtest/gtest.h>

#include "agent/agent.h"

int main(int argc, char** argv) {
  // Agents under test run this program again to watch their pods.
  if (argc > 1 && argv[1] == berth::kShimCommand) return berth::run_shim({argv + 2, argv + argc});
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
