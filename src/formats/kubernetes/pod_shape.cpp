#include "formats/kubernetes/pod_shape.h"

#include <boost/container_hash/hash.hpp>
#include <fmt/format.h>

#include <climits>

#include "formats/kubernetes/known_keys.h"
#include "formats/kubernetes/requests.h"
#include "model/limits.h"
#include "model/text.h"

namespace berth::kubernetes {
namespace {

constexpr const char* kRequired = "requiredDuringSchedulingIgnoredDuringExecution";
constexpr const char* kPreferred = "preferredDuringSchedulingIgnoredDuringExecution";
constexpr std::string_view kAffinityFields =
    " requiredDuringSchedulingIgnoredDuringExecution preferredDuringSchedulingIgnoredDuringExecution ";

/// The labels by which a controller tells its pods apart.
bool is_one_pods_label(std::string_view label) {
  return label == "statefulset.kubernetes.io/pod-name" || label == "apps.kubernetes.io/pod-index" ||
         label == "batch.kubernetes.io/job-completion-index";
}

void add_to_hash(std::size_t& hash, const Value& value) {
  if (is_one_pods_label(value.key)) return;
  boost::hash_combine(hash, std::hash<std::string_view>()(value.key));
  boost::hash_combine(hash, std::hash<std::string_view>()(value.text));
  for (const Value& child : value.children()) add_to_hash(hash, child);
}

class ShapeReader {
 public:
  ShapeReader(Reader& in, const std::string& project, PodShape& shape)
      : in_(in), project_(project), shape_(shape), rules_(shape.rules) {}

  void read_node_rules(const Value& spec) {
    for (auto& [label, value] : labels_of(in_, spec["nodeSelector"]))
      rules_.constraints.push_back({label, Operator::Equal, {value}});
    const Value& affinity = spec["affinity"]["nodeAffinity"];
    note_unknown(in_, affinity, kAffinityFields, shape_.remarks);
    rules_.any_of = node_terms_of(in_, affinity[kRequired]);
    for (const Value& item : limited(affinity[kPreferred])) {
      std::vector<Condition> tests = node_term_of(in_, item["preference"]);
      rules_.affinities.push_back({tests.front(), weight_of(item), {tests.begin() + 1, tests.end()}});
    }
    for (const Value& toleration : in_.items(spec["tolerations"])) read_toleration(toleration);
  }

  void read_pod_affinity(const Value& affinity, Relation relation) {
    note_unknown(in_, affinity, kAffinityFields, shape_.remarks);
    for (const Value& term : limited(affinity[kRequired])) add_term(term, relation, 0);
    for (const Value& item : limited(affinity[kPreferred]))
      add_term(in_.required(item, "podAffinityTerm"), relation, weight_of(item));
  }

  void read_spreads(const Value& list) {
    for (const Value& spread : limited(list)) {
      note_unknown(in_, spread,
                   " labelSelector matchLabelKeys maxSkew minDomains nodeAffinityPolicy nodeTaintsPolicy topologyKey "
                   "whenUnsatisfiable ",
                   shape_.remarks);
      shape_.has_spread_constraints = true;
      NeighbourRule rule{Relation::EvenWith, {{}, pod_tests_of(spread)}, topology_of(spread)};
      if (spread["whenUnsatisfiable"].text == "ScheduleAnyway") {
        add_preferred_spread(rule);
        continue;
      }
      // Here alone, a selector that is empty counts no pod.
      if (rule.pods.labels.empty()) rule.pods.labels.push_back(never());
      rule.max_skew = whole_of(in_, in_.required(spread, "maxSkew"), 1, limits::kReplicas).value_or(1);
      rule.min_values = whole_of(in_, spread["minDomains"], 1, limits::kNodes).value_or(0);
      rule.ignores_constraints = spread["nodeAffinityPolicy"].text == "Ignore";
      rule.usable_nodes_only = spread["nodeTaintsPolicy"].text == "Honor";
      rules_.neighbours.push_back(std::move(rule));
      shape_.namespace_tests.emplace_back();
    }
  }

  void read_container(const Value& container, bool keeps_running, bool on_host_network) {
    constexpr int kHighestPort = 65535;
    const Value& resources = container["resources"];
    static const std::string kContainerFields = known_words(kContainerFates);
    note_unknown(in_, container, kContainerFields, shape_.remarks);
    note_unknown(in_, resources, " requests limits claims ", shape_.remarks);
    if (resources["requests"]["memory"].text.ends_with('m') || resources["limits"]["memory"].text.ends_with('m'))
      shape_.remarks.insert(
          "a memory that ends in m is in thousandths of a byte, as Kubernetes reads it; Mi is mebibytes");
    for (const Value& port : keeps_running ? in_.items(container["ports"]) : std::span<const Value>()) {
      const Value& host = port["hostPort"] || !on_host_network ? port["hostPort"] : port["containerPort"];
      const int number = whole_of(in_, host, 0, kHighestPort).value_or(0);
      const std::string address = text_of(in_, port["hostIP"]);
      if (number > 0)
        shape_.host_ports.insert({number, port["protocol"].text.empty() ? "TCP" : text_of(in_, port["protocol"]),
                                  address == "0.0.0.0" ? "" : address});
    }
  }

  void note_what_is_left_out(const Value& spec, bool is_admitted) {
    const auto remark = [&](bool applies, const char* text) {
      if (applies) shape_.remarks.insert(text);
    };
    static const std::string kPodFields = known_words(kPodFates);
    note_unknown(in_, spec, kPodFields, shape_.remarks);
    note_unknown(in_, spec["affinity"], " nodeAffinity podAffinity podAntiAffinity ", shape_.remarks);
    remark(!spec["schedulerName"].text.empty() && spec["schedulerName"].text != "default-scheduler",
           "schedulerName is not used: it is placed by the default scheduler's rules");
    remark(spec["schedulingGates"].size > 0, "schedulingGates are not used: it is placed at once");
    remark(spec["resourceClaims"].size > 0, "resourceClaims are not used: any node is taken to have the devices");
    remark(spec["runtimeClassName"] && !is_admitted,
           "runtimeClassName is not used: the overhead and the node selector of its class are left out");
    for (const Value& volume : in_.items(spec["volumes"])) {
      for (const char* kind : {"awsElasticBlockStore", "azureDisk", "cinder", "gcePersistentDisk", "iscsi", "rbd"}) {
        if (volume[kind])
          shape_.remarks.insert(
              fmt::format("a volume of the kind {} is not used: any node is taken to reach it", kind));
      }
      remark(static_cast<bool>(volume["ephemeral"]),
             "an ephemeral volume is not used: any node is taken to provide it");
    }
  }

 private:
  std::span<const Value> limited(const Value& list) {
    if (list.size <= limits::kRulesOfAKind) return in_.items(list);
    in_.problem(list, fmt::format("has {} entries; the limit is {}", list.size, limits::kRulesOfAKind));
    return {};
  }

  int weight_of(const Value& item) { return whole_of(in_, in_.required(item, "weight"), 1, 100).value_or(1); }
  std::string topology_of(const Value& term) { return text_of(in_, in_.required(term, "topologyKey")); }

  void read_toleration(const Value& item) {
    Toleration toleration{text_of(in_, item["key"])};
    const std::string op = text_of(in_, item["operator"]);
    if (!op.empty() && op != "Equal" && op != "Exists") {
      shape_.remarks.insert(fmt::format("a toleration with the operator {} is not used", quote(op)));
      return;
    }
    if (op != "Exists") toleration.value = text_of(in_, item["value"]);
    if (TaintEffect effect{}; !item["effect"].text.empty() && in_.choose(item["effect"], effect))
      toleration.effect = effect;
    if (item["tolerationSeconds"] && !toleration.key.starts_with("node.kubernetes.io/"))
      shape_.remarks.insert("tolerationSeconds is not used: the taint is tolerated for ever");
    rules_.tolerations.push_back(std::move(toleration));
  }

  std::vector<Condition> pod_tests_of(const Value& term) {
    std::vector<Condition> tests = selector_of(in_, term["labelSelector"]);
    for (const auto& [key, op] :
         {std::pair("matchLabelKeys", Operator::Equal), std::pair("mismatchLabelKeys", Operator::NotEqual)}) {
      for (const Value& label : in_.items(term[key])) {
        const auto own = rules_.pod_labels.find(text_of(in_, label));
        if (own != rules_.pod_labels.end()) tests.push_back({own->first, op, {own->second}});
      }
    }
    return tests;
  }

  void add_term(const Value& term, Relation relation, int weight) {
    note_unknown(in_, term, " labelSelector matchLabelKeys mismatchLabelKeys namespaceSelector namespaces topologyKey ",
                 shape_.remarks);
    NeighbourRule rule{relation, {{}, pod_tests_of(term)}, topology_of(term), weight};
    in_.read(term["namespaces"], rule.pods.projects);
    rules_.neighbours.push_back(std::move(rule));
    shape_.namespace_tests.push_back(
        term["namespaceSelector"] ? std::optional(selector_of(in_, term["namespaceSelector"])) : std::nullopt);
  }

  void add_preferred_spread(const NeighbourRule& rule) {
    const Spec own{.project = project_, .rules = {.pod_labels = rules_.pod_labels}};
    if (!rule.pods.selects(own, project_)) {
      shape_.remarks.insert("a spread with ScheduleAnyway is not used, since it does not select its own pods");
    } else if (std::ranges::count(rules_.spreads, rule.attribute, &Spread::attribute) == 0) {
      rules_.spreads.push_back({rule.attribute});
    }
  }

  Reader& in_;
  const std::string& project_;
  PodShape& shape_;
  Rules& rules_;
};

}  // namespace

PodShape shape_of(Reader& in, const Value& pod, const std::string& project) {
  const Value& spec = in.required(pod, "spec");
  PodShape shape{.request = request_of_pod(in, spec),
                 .node_name = text_of(in, spec["nodeName"]),
                 .priority = whole_of(in, spec["priority"], INT_MIN, INT_MAX),
                 .priority_class = text_of(in, spec["priorityClassName"]),
                 .claims = claims_of(in, spec),
                 .document = &in.document(),
                 .spec = &spec};
  shape.rules.pod_labels = labels_of(in, pod["metadata"]["labels"]);
  std::erase_if(shape.rules.pod_labels, [](const auto& label) { return is_one_pods_label(label.first); });
  shape.rules.never_preempts = spec["preemptionPolicy"].text == "Never";

  ShapeReader reader(in, project, shape);
  reader.read_node_rules(spec);
  reader.read_pod_affinity(spec["affinity"]["podAffinity"], Relation::Near);
  reader.read_pod_affinity(spec["affinity"]["podAntiAffinity"], Relation::AwayFrom);
  reader.read_spreads(spec["topologySpreadConstraints"]);
  const bool on_host_network = is_true(in, spec["hostNetwork"]);
  for (const Value& container : in.items(spec["initContainers"]))
    reader.read_container(container, is_sidecar(container), on_host_network);
  for (const Value& container : spec ? in.items(in.required(spec, "containers")) : std::span<const Value>()) {
    reader.read_container(container, true, on_host_network);
    if (shape.image.empty()) shape.image = text_of(in, container["image"]);
  }
  reader.note_what_is_left_out(spec, static_cast<bool>(pod["metadata"]["uid"]));
  return shape;
}

std::vector<std::string> claims_of(Reader& in, const Value& spec) {
  std::vector<std::string> claims;
  for (const Value& volume : in.items(spec["volumes"])) {
    if (const Value& claim = volume["persistentVolumeClaim"]["claimName"]) claims.push_back(text_of(in, claim));
  }
  return claims;
}

std::size_t fingerprint_of(const Value& pod) {
  std::size_t hash = 0;
  add_to_hash(hash, pod["metadata"]["labels"]);
  for (const char* key : {"affinity", "nodeSelector", "priority", "tolerations", "topologySpreadConstraints"})
    add_to_hash(hash, pod["spec"][key]);
  return hash;
}

}  // namespace berth::kubernetes
