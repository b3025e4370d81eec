#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/spec.h"

namespace berth {

/// Finds the deployments that a rule of `neighbours` selects, and those whose rules select a deployment, without going
/// through them all. A spec must stay where it is, unchanged, while it is in the index.
class NeighbourIndex {
 public:
  /// A required `away_from`, which binds the pods that it selects too.
  struct Objection {
    const Spec* objector;
    const NeighbourRule* rule;
  };

  void set(const Spec& spec, bool present = true);

  /// Whether any deployment has a rule of `neighbours`.
  [[nodiscard]] bool has_rules() const { return with_rules_ > 0; }
  /// Neither of these lists holds `own`, or another spec with its key.
  [[nodiscard]] std::vector<const Spec*> selected(const PodSelector& selector, const Spec& own) const;
  [[nodiscard]] std::vector<Objection> objections_to(const Spec& own) const;
  /// The other deployments whose pods bear on where its pods go. One may be listed more than once.
  [[nodiscard]] std::vector<const Spec*> related_to(const Spec& own) const;

 private:
  /// By key.
  using Specs = std::map<std::string, const Spec*>;
  /// By term: a short text for a name or a label's value, which a spec has or a selector demands.
  using ByTerm = std::map<std::string, Specs>;

  ByTerm having_;
  ByTerm objecting_to_;
  int with_rules_ = 0;
};

}  // namespace berth
