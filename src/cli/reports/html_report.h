#pragma once

#include <string>

#include "cli/reports/plan_report.h"
#include "model/scenario.h"
#include "sim/simulation.h"

// The files of `--html`. `web/src/reports/data.ts` describes what they hold.
namespace berth::cli {

/// A larger plan's page lists only this many decisions, and none of their rankings.
constexpr std::size_t kMostDecisionsReported = 5000;

Result<> write_plan_page(const std::string& path, const PlanReport& report);
/// `again` is a fresh simulation of the same scenario and seed. It is played here, to record the cluster at each moment
/// at which something happened in `finished`.
Result<> write_simulation_page(const std::string& path, Simulation& finished, Simulation& again, Duration end);

Result<> write_report_page(const std::string& path, const Json& report);

}  // namespace berth::cli
