#pragma once

#include <cstddef>
#include <cstdint>

/// Past any of these, input is refused with a message that names the limit.
namespace berth::limits {

constexpr std::size_t kMebibyte = std::size_t{1} << 20;
constexpr std::size_t kJsonOrCsvBytes = 256 * kMebibyte;
constexpr std::size_t kYamlBytes = 16 * kMebibyte;
/// The steps allowed for reading and evaluating one HCL file. As many again are allowed for making its deployments.
constexpr std::size_t kHclSteps = 4'000'000;
constexpr std::size_t kHclTextBytes = 128 * kMebibyte;
constexpr std::size_t kRequestBytes = 16 * kMebibyte;
constexpr std::size_t kSecretBytes = 64 << 10;
constexpr std::size_t kDepth = 64;
constexpr std::size_t kValues = 10'000'000;
/// One string of a JSON file.
constexpr std::size_t kJsonStringBytes = 16 * kMebibyte;
/// The commas, colons and opening brackets after the first bracket on one line of YAML.
constexpr std::size_t kYamlSignsInALine = 2'500'000;
constexpr int kNodes = 1'000'000;
/// The labels and countable resources of all nodes, and the text of all nodes, with `count` expanded.
constexpr std::size_t kNodeLabels = 10'000'000;
constexpr std::size_t kNodeTextBytes = 256 * kMebibyte;
/// The different names of nodes' labels and countable resources, or the columns of a CSV file.
constexpr std::size_t kColumns = 100'000;
/// The nodes times those names, a resource counting twice. Placement keeps a table of this size.
constexpr std::size_t kNodeCells = 200'000'000;
constexpr std::size_t kDeployments = 1'000'000;
/// Those of one `deploy`.
constexpr std::size_t kDeployedTogether = 50'000;
/// One deployment as JSON, with aliases expanded; and all those that are deployed together.
constexpr std::size_t kSpecBytes = 2 * kMebibyte;
constexpr std::size_t kDeployedBytes = 32 * kMebibyte;
/// In the units of `cost_of`: all the conditions of a deployment, and the different ones of a file or a request.
constexpr std::size_t kPatternCostOfASpec = 20'000;
constexpr std::size_t kPatternCostOfAFile = 1'000'000;
/// The placements that `place --explain` explains.
constexpr std::size_t kExplained = 500'000;
constexpr int kReplicas = 10'000'000;
constexpr std::size_t kRulesOfAKind = 64;
constexpr std::size_t kAttachments = 10'000;
/// 1 PiB. Every quantity is therefore exact as a double, which the vector path relies on.
constexpr std::int64_t kQuantity = std::int64_t{1} << 50;

}  // namespace berth::limits
