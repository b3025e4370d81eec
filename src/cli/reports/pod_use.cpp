#include "cli/reports/pod_use.h"

#include <fmt/format.h>

#include "model/quantity.h"

namespace berth::cli {

bool is_measured(const Json& pod) { return pod.contains("use") && !pod.at("use").is_null(); }

std::string cpu_used_by(const Json& pod) {
  return is_measured(pod) ? fmt::format("{:.2f}", pod.at("use").at("cpu").get<double>()) : "-";
}

std::string memory_used_by(const Json& pod) {
  return is_measured(pod) ? describe(Bytes{pod.at("use").at("memory").get<std::int64_t>()}) : "-";
}

}  // namespace berth::cli
