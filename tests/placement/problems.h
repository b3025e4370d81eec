#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

#include "model/config.h"
#include "model/random.h"
#include "model/spec.h"
#include "placement/reference.h"

namespace berth {

/// Makes up the parts of a placement problem. Values come from short lists, so that ties and exact fits are common.
class Problems {
 public:
  /// The seed also decides how alike the nodes are, and how many rules a deployment has.
  Problems(std::uint64_t seed, int fewest_nodes, int most_nodes);

  [[nodiscard]] Random& random() { return random_; }
  [[nodiscard]] SchedulingConfig config();
  /// With a name that it has not given before.
  [[nodiscard]] reference::Host host();
  [[nodiscard]] reference::Cluster cluster();
  [[nodiscard]] Spec spec();
  [[nodiscard]] std::vector<Spec> specs();

  /// Adds taints to the nodes; and tolerations, alternatives, attachments and rules of `neighbours` to the specs.
  void add_relations(reference::Cluster& cluster, std::vector<Spec>& specs);

 private:
  NeighbourRule neighbour_rule();
  Alternatives alternatives();
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[random_.below(choices.size())];
  }
  std::string value_of(const std::string& label);
  std::string label();
  Condition condition();
  Spread spread(const std::string& attribute);
  Resources request();
  Rules rules();
  bool odd() { return random_.percent(oddness_); }
  bool ruled() { return random_.percent(strictness_); }

  Random random_;
  int nodes_;
  int racks_;
  /// The chance, in percent, that a node differs from the usual in any one way.
  int oddness_;
  /// The chance, in percent, that a deployment has any one rule.
  int strictness_;
  std::vector<std::string> names_;
  int deployments_ = 0;
};

}  // namespace berth
