#include "formats/kubernetes/budgets.h"

#include <algorithm>

namespace berth::kubernetes {
namespace {

void apply_budget(const Setting::Budget& budget, const std::vector<Workload*>& selected) {
  int replicas = 0;
  for (const Workload* workload : selected) replicas += workload->spec.replicas;
  const int allowed = budget.max_unavailable ? budget.max_unavailable->rounded_up(replicas)
                                             : replicas - budget.min_available.value_or(Portion()).rounded_up(replicas);
  for (Workload* workload : selected) {
    std::optional<int>& most = workload->spec.update.max_disrupted;
    if (most) workload->remarks.insert("two disruption budgets select it, so Kubernetes evicts none of its pods");
    if (selected.size() > 1)
      workload->remarks.insert(
          "it shares a disruption budget with another workload, and each is given the whole of it");
    most = most ? 0 : std::max(0, allowed);
  }
}

}  // namespace

void set_budgets(std::vector<Workload>& workloads, const Setting& setting, Fidelity fidelity) {
  std::map<std::string, std::vector<Workload*>> by_project;
  for (Workload& workload : workloads) {
    if (workload.spec.kind != Kind::System) by_project[workload.id.project].push_back(&workload);
  }
  for (const auto& [project, budgets] : setting.budgets) {
    for (const Setting::Budget& budget : budgets) {
      std::vector<Workload*> selected;
      std::ranges::copy_if(by_project[project], std::back_inserter(selected), [&](const Workload* workload) {
        return budget.pods.selects(workload->spec, workload->spec.project);
      });
      apply_budget(budget, selected);
    }
  }
  for (Workload& workload : workloads) {
    Spec& spec = workload.spec;
    if (fidelity == Fidelity::Rehearsal && spec.kind != Kind::System && !spec.update.max_disrupted)
      spec.update.max_disrupted = std::max(1, spec.replicas);
  }
}

void reset_budgets(std::vector<Spec>& deployments, const Setting& setting) {
  std::vector<Workload> workloads;
  workloads.reserve(deployments.size());
  for (Spec& spec : deployments) {
    spec.update.max_disrupted.reset();
    workloads.push_back({.id = {.project = spec.project}});
    workloads.back().spec = std::move(spec);
  }
  set_budgets(workloads, setting, Fidelity::Rehearsal);
  for (std::size_t i = 0; i < workloads.size(); ++i) deployments[i] = std::move(workloads[i].spec);
}

}  // namespace berth::kubernetes
