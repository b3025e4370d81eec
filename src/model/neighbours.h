#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/condition.h"
#include "model/names.h"

namespace berth {

struct Spec;

/// Among a selector's projects, it stands for all.
constexpr std::string_view kEveryProject = "*";

/// Picks pods by their deployments. It takes those that pass all three tests.
struct PodSelector {
  /// Names. Empty is any.
  std::vector<std::string> deployments;
  /// Tests of a deployment's `pod_labels`.
  std::vector<Condition> labels{};
  /// Empty is the project of the deployment that has the selector.
  std::vector<std::string> projects{};

  [[nodiscard]] bool selects(const Spec& spec, std::string_view own_project) const;
  bool operator==(const PodSelector&) const = default;
};

enum class Relation { Near, AwayFrom, EvenWith };
template <>
inline constexpr auto kNames<Relation> = names("near", "away_from", "even_with");

/// Places a pod by where other pods are. Nodes are together if they have one value of the `attribute`.
struct NeighbourRule {
  Relation relation = Relation::Near;
  PodSelector pods;
  std::string attribute = "node";
  /// Above 0 it is only a preference. Not for EvenWith.
  int weight = 0;

  // The rest is for EvenWith alone.
  int max_skew = 1;
  /// With fewer values than this, the emptiest is taken to hold no pod.
  int min_values = 0;
  /// Whether nodes count that the deployment's constraints rule out.
  bool ignores_constraints = false;
  /// Whether nodes that are dead, cordoned or tainted against it are left out.
  bool usable_nodes_only = false;

  [[nodiscard]] bool is_required() const { return weight == 0; }
  bool operator==(const NeighbourRule&) const = default;
};

/// Such as `the pods of db`, or `the pods with tier = "db"`.
[[nodiscard]] std::string describe(const PodSelector& selector);

}  // namespace berth
