// berth_faults FIRST COUNT plays that many generated scenarios under every check, and lists those that fail.
// berth_faults SEED prints one, for `berth simulate --seed SEED`.

#include "faults/generator.h"
#include "faults/trial.h"
#include "model/text.h"

int main(int argc, char** argv) {
  using namespace berth;
  const auto first = argc > 1 ? to_integer(argv[1]) : std::nullopt;
  const auto count = argc > 2 ? to_integer(argv[2]) : 0;
  if (!first || !count || argc > 3) {
    fmt::print(stderr, "usage: berth_faults FIRST COUNT, or berth_faults SEED\n");
    return 2;
  }
  if (argc == 2) {
    fmt::print("{}", test::generate_scenario(*first));
    return 0;
  }
  int failed = 0;
  for (std::int64_t seed = *first; seed < *first + *count; ++seed) {
    const auto problem = test::run_trial({"scenario", test::generate_scenario(seed)}, seed, test::Ending::Settled);
    if (!problem) continue;
    ++failed;
    fmt::print("seed {}: {}\n", seed, *problem);
    std::ignore = std::fflush(stdout);
  }
  fmt::print("{} passed, {} failed\n", *count - failed, failed);
  return failed == 0 ? 0 : 1;
}
