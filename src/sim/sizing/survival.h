#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/rehearsal.h"
#include "sim/sizing/zones.h"

namespace berth {

/// Replicas that a set of nodes leaves without a place.
struct Shortfall {
  std::string deployment;
  int replicas = 0;
  std::string reason;
};

/// Whether nodes run a workload, and go on doing so when those with any one value of a label are lost.
class SurvivalTest {
 public:
  /// `label` may be empty, for no loss.
  SurvivalTest(const Scenario& cluster, std::string label, QuestionOptions options);
  /// The same test for machines that are yet to be bought, which have none of today's labels but their zones.
  [[nodiscard]] SurvivalTest for_new_machines(const Scenario& cluster, const Zones& zones) const;

  [[nodiscard]] const std::vector<Spec>& specs() const { return workload_.deployments; }
  [[nodiscard]] const std::string& label() const { return label_; }
  [[nodiscard]] const QuestionOptions& options() const { return options_; }
  /// From now on the deployment must run, and need not recover from a loss.
  void excuse(const std::string& deployment, std::string why) { excused_.emplace(deployment, std::move(why)); }
  /// With the reasons.
  [[nodiscard]] const std::map<std::string, std::string>& excused() const { return excused_; }

  /// The first that is left pending when the specs are placed on the nodes.
  [[nodiscard]] std::optional<Shortfall> on_placing(std::span<const NodeSpec> nodes, std::span<const Spec> specs) const;
  /// The same for the worst of the losses. It places everything anew, which a real recovery cannot, so it is only a
  /// quick guess.
  [[nodiscard]] std::optional<Shortfall> on_placing_after_a_loss(std::span<const NodeSpec> nodes,
                                                                 std::span<const Spec> specs) const;
  /// Both of those, for the workload.
  [[nodiscard]] std::optional<Shortfall> guess(std::span<const NodeSpec> nodes) const;

  struct Verdict {
    std::optional<Shortfall> shortfall;
    std::vector<Loss> losses;
  };
  /// The real answer, from the simulator. `pods` are those that start where they are.
  [[nodiscard]] Verdict rehearse(std::vector<NodeSpec> nodes, std::vector<PlacedPod> pods = {}) const;

 private:
  Scenario workload_;
  std::string label_;
  QuestionOptions options_;
  std::map<std::string, std::string> excused_;
};

}  // namespace berth
