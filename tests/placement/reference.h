#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/config.h"
#include "model/node.h"
#include "model/spec.h"

// The placement rule, written to be read and not to be fast. It shares no code with src/placement.
namespace berth::reference {

/// Resource scores this close may rank either way.
constexpr double kTolerance = 2e-6;

/// In lowest terms, with a positive denominator.
struct Fraction {
  __int128_t above = 0;
  __int128_t below = 1;

  [[nodiscard]] double value() const { return static_cast<double>(above) / static_cast<double>(below); }
  bool operator==(const Fraction&) const = default;
};

/// A node and everything on it.
struct Host {
  Machine machine;
  bool master = false;
  bool ready = true;
  bool cordoned = false;
  Resources used;
  double failure = 0;

  Resources reserved;
  int pods = 0;
  std::multiset<int> ports;
  /// Pods by their `exclusive`.
  std::map<std::string, int> exclusive;
  /// Pods by the key of their deployment, or of their group.
  std::map<std::string, int> live;
  std::map<std::string, int> staying;
  std::map<std::string, int> grouped;

  /// Adds that many pods of the deployment; a negative number takes them away.
  void hold(const Spec& spec, int times, bool stays = true);
};

struct Cluster {
  SchedulingConfig config;
  std::map<std::string, Host> hosts;
  /// By key. Only rules of `neighbours` need them.
  std::map<std::string, Spec> specs{};
};

/// How a node stands on each line of the rule.
struct Place {
  /// 0 for a node that the replica never left, 1 for the one that it left longest ago, and so on.
  int left = 0;
  bool preferred = false;
  int group_pods = 0;
  int zero_shares = 0;
  Fraction rule_score;
  int marks = 0;
  double score = 0;
  /// Everything that the score was made from. Where this is equal the scores must tie.
  std::vector<double> state;
  int pods = 0;
  std::string node;
};

/// The first line on which two places differ.
struct Verdict {
  int line = 0;
  /// Empty where the resource scores are too close for the rule to say.
  std::optional<bool> first_wins;
};

[[nodiscard]] Verdict compare(const Place& first, const Place& second);

/// The rule for one deployment. The cluster's pods may change during its life, but not its nodes.
class Rule {
 public:
  Rule(const Cluster& cluster, const Spec& spec);

  [[nodiscard]] const std::set<std::string>& eligible() const { return eligible_; }
  /// The first check that each worker fails; empty for those that fit.
  [[nodiscard]] std::map<std::string, std::string> refusals() const;
  /// Every node that fits. `crashed_on` is longest ago first.
  [[nodiscard]] std::vector<Place> candidates(const std::vector<std::string>& crashed_on = {}) const;
  /// Whether or not the node fits.
  [[nodiscard]] Place place_of(const std::string& node) const { return place_of(cluster_.hosts.at(node), count()); }

 private:
  /// Empty for a node without the label.
  using Value = std::optional<std::string>;
  /// The deployment's pods, by label and value.
  struct Counts {
    std::map<std::string, std::map<Value, int>> live;
    std::map<std::string, std::map<Value, int>> staying;
    /// For each rule of `neighbours`, the pods that it selects, by value. For `even_with`, each value that counts is
    /// there.
    std::vector<std::map<Value, int>> selected;
    /// The labels and values that other deployments keep it from.
    std::set<std::pair<std::string, Value>> objected;
  };

  [[nodiscard]] std::string why_not_eligible(const Host& host) const;
  [[nodiscard]] std::string why_no_fit(const Host& host, const Counts& counts) const;
  [[nodiscard]] std::map<Value, Fraction> shares_of(const Spread& spread) const;
  [[nodiscard]] Counts count() const;
  void count_neighbours(Counts& counts) const;
  [[nodiscard]] bool counts_for(const NeighbourRule& rule, const Host& host) const;
  [[nodiscard]] bool suits_neighbours(const Host& host, const Counts& counts) const;
  [[nodiscard]] int pod_limit(const Host& host) const;
  [[nodiscard]] Place place_of(const Host& host, const Counts& counts) const;
  void add_spreads(const Host& host, const Counts& counts, Place& place) const;
  void add_resource_score(const Host& host, Place& place) const;

  const Cluster& cluster_;
  const Spec& spec_;
  Strategy strategy_;
  std::map<std::string, std::string> ineligible_;
  std::set<std::string> eligible_;
  std::map<std::string, int> affinity_;
  /// By label, then by each value found on an eligible node.
  std::map<std::string, std::map<Value, Fraction>> shares_;
  std::map<std::string, Fraction> largest_share_;
};

}  // namespace berth::reference
