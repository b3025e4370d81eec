#include "formats/kubernetes/volume_reach.h"

#include <boost/algorithm/string/replace.hpp>

#include "model/text.h"

namespace berth::kubernetes {
namespace {

/// Each label, and the one that has replaced it.
constexpr std::array<std::pair<const char*, const char*>, 4> kTopologyLabels{{
    {kZone, nullptr},
    {"topology.kubernetes.io/region", nullptr},
    {"failure-domain.beta.kubernetes.io/zone", kZone},
    {"failure-domain.beta.kubernetes.io/region", "topology.kubernetes.io/region"},
}};

}  // namespace

Setting::Reach reach_of_volume(Reader& in, const Value& volume) {
  Setting::Reach reach;
  if (const Value& required = volume["spec"]["nodeAffinity"]["required"]) reach.push_back(node_terms_of(in, required));
  std::vector<Condition> has_no_topology;
  has_no_topology.reserve(kTopologyLabels.size());
  for (const auto& [label, successor] : kTopologyLabels) has_no_topology.push_back({label, Operator::IsNotSet, {}});
  for (const auto& [label, successor] : kTopologyLabels) {
    std::string text = text_of(in, volume["metadata"]["labels"][label]);
    if (text.empty()) continue;
    boost::replace_all(text, "__", ",");
    const std::vector<std::string> values = split(text, ',');
    Alternatives& alternatives = reach.emplace_back(Alternatives{{{label, Operator::In, values}}});
    if (successor != nullptr)
      alternatives.push_back({{label, Operator::IsNotSet, {}}, {successor, Operator::In, values}});
    alternatives.push_back(has_no_topology);
  }
  return reach;
}

Setting::Reach reach_of_storage_class(Reader& in, const Value& storage_class) {
  Alternatives alternatives;
  for (const Value& term : in.items(storage_class["allowedTopologies"])) {
    std::vector<Condition> tests;
    for (const Value& expression : in.items(term["matchLabelExpressions"])) {
      tests.push_back({text_of(in, in.required(expression, "key")), Operator::In, {}});
      in.read(in.required(expression, "values"), tests.back().values);
    }
    alternatives.push_back(tests.empty() ? std::vector{never()} : std::move(tests));
  }
  return alternatives.empty() ? Setting::Reach() : Setting::Reach{std::move(alternatives)};
}

}  // namespace berth::kubernetes
