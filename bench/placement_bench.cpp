// Times `place` on the problems that workloads.py writes:  placement_bench DIR [--benchmark_filter=...]

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <chrono>
#include <filesystem>
#include <set>
#include <string>

#include "formats/spec/read_nodes.h"
#include "formats/spec/read_specs.h"
#include "placement/plan.h"

namespace berth {
namespace {

constexpr std::string_view kNodesEnding = ".nodes.json";
/// Fixed, because rebuilding a large fleet takes far longer than what is timed.
constexpr int kIterations = 15;

void time_placing(benchmark::State& state, const std::string& stem) {
  NodeReader nodes;
  SpecReader specs(Purpose::Plan);
  const auto read = Source::read(stem + std::string(kNodesEnding))
                        .and_then([&](Source source) { return nodes.add(std::move(source)); })
                        .and_then([&] { return specs.add_files({stem + ".specs.json"}); });
  if (!read) return state.SkipWithError(read.error().message.c_str());

  while (state.KeepRunning()) {
    Fleet fleet;
    for (const NodeSpec& node : nodes.nodes()) fleet.add(node);
    std::ignore = fleet.by_name();  // Sorting the names depends on no deployment.
    const auto start = std::chrono::steady_clock::now();
    const Plan plan = place(fleet, specs.specs());
    state.SetIterationTime(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    state.counters["placed"] = static_cast<double>(plan.placed.size());
  }
}

std::set<std::string> workloads_in(const std::filesystem::path& directory) {
  std::set<std::string> workloads;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(directory, unreadable)) {
    const std::string file = entry.path().filename().string();
    if (file.ends_with(kNodesEnding)) workloads.insert(file.substr(0, file.size() - kNodesEnding.size()));
  }
  return workloads;
}

}  // namespace
}  // namespace berth

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  const std::filesystem::path directory = argc == 2 ? argv[1] : "";
  const auto workloads = berth::workloads_in(directory);
  if (workloads.empty()) {
    fmt::print(stderr, "usage: placement_bench DIR, where DIR was filled by bench/workloads.py\n");
    return 1;
  }
  benchmark::AddCustomContext("instruction_set", std::string(berth::Kernel::vector().name));
  for (const std::string& name : workloads) {
    benchmark::RegisterBenchmark(name.c_str(), berth::time_placing, (directory / name).string())
        ->UseManualTime()
        ->Iterations(berth::kIterations)
        ->Unit(benchmark::kMicrosecond);
  }
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
