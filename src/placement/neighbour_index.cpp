#include "placement/neighbour_index.h"

#include <algorithm>

#include "model/find_in.h"

namespace berth {
namespace {

/// Every spec has the empty term.
std::vector<std::string> terms_of(const Spec& spec) {
  std::vector<std::string> terms{"", spec.name};
  for (const auto& [label, value] : spec.rules.pod_labels) {
    terms.push_back(label + '=');
    terms.push_back(terms.back() + value);
  }
  return terms;
}

/// Whatever the selector selects has one of these terms.
std::vector<std::string> terms_demanded_by(const PodSelector& selector) {
  if (!selector.deployments.empty()) return selector.deployments;
  std::vector<std::string> terms{""};
  for (const Condition& condition : selector.labels) {
    if (passes_without_label(condition.op)) continue;
    terms = {condition.attribute + '='};
    if (condition.op != Operator::Equal && condition.op != Operator::In) continue;
    terms.clear();
    for (const std::string& value : condition.values) terms.push_back(condition.attribute + '=' + value);
    break;
  }
  return terms;
}

/// Specs with their keys.
using Found = std::vector<std::pair<std::string_view, const Spec*>>;

/// Leaves them in order of key.
void keep_each_other_once(Found& found, const Spec& own) {
  std::erase_if(found, [key = own.key()](const auto& entry) { return entry.first == key; });
  if (!std::ranges::is_sorted(found)) std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
}

bool objects(const NeighbourRule& rule) { return rule.relation == Relation::AwayFrom && rule.is_required(); }

}  // namespace

void NeighbourIndex::set(const Spec& spec, bool present) {
  const std::string key = spec.key();
  const auto file = [&](ByTerm& by_term, const std::string& term) {
    if (present) {
      by_term[term][key] = &spec;
    } else if (const auto found = by_term.find(term); found != by_term.end()) {
      found->second.erase(key);
      if (found->second.empty()) by_term.erase(found);
    }
  };
  for (const std::string& term : terms_of(spec)) file(having_, term);
  for (const NeighbourRule& rule : spec.rules.neighbours) {
    if (!objects(rule)) continue;
    for (const std::string& term : terms_demanded_by(rule.pods)) file(objecting_to_, term);
  }
  if (!spec.rules.neighbours.empty()) with_rules_ += present ? 1 : -1;
}

std::vector<const Spec*> NeighbourIndex::selected(const PodSelector& selector, const Spec& own) const {
  Found found;
  for (const std::string& term : terms_demanded_by(selector)) {
    const Specs* having = find_in(having_, term);
    if (having == nullptr) continue;
    // '0' follows '/'.
    const auto first = selector.projects.empty() ? having->lower_bound(own.project + '/') : having->begin();
    const auto last = selector.projects.empty() ? having->lower_bound(own.project + '0') : having->end();
    std::copy_if(first, last, std::back_inserter(found),
                 [&](const auto& entry) { return selector.selects(*entry.second, own.project); });
  }
  keep_each_other_once(found, own);
  std::vector<const Spec*> specs;
  specs.reserve(found.size());
  for (const auto& [key, spec] : found) specs.push_back(spec);
  return specs;
}

std::vector<NeighbourIndex::Objection> NeighbourIndex::objections_to(const Spec& own) const {
  if (objecting_to_.empty()) return {};
  Found objectors;
  for (const std::string& term : terms_of(own)) {
    if (const Specs* objecting = find_in(objecting_to_, term))
      objectors.insert(objectors.end(), objecting->begin(), objecting->end());
  }
  keep_each_other_once(objectors, own);
  std::vector<Objection> objections;
  for (const auto& [key, spec] : objectors) {
    for (const NeighbourRule& rule : spec->rules.neighbours) {
      if (objects(rule) && rule.pods.selects(own, spec->project)) objections.push_back({spec, &rule});
    }
  }
  return objections;
}

std::vector<const Spec*> NeighbourIndex::related_to(const Spec& own) const {
  std::vector<const Spec*> related;
  for (const NeighbourRule& rule : own.rules.neighbours)
    std::ranges::copy(selected(rule.pods, own), std::back_inserter(related));
  for (const Objection& objection : objections_to(own)) related.push_back(objection.objector);
  return related;
}

}  // namespace berth
