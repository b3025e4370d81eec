#include "formats/keys/gang_keys.h"

#include "formats/keys/syntax.h"
#include "model/limits.h"

namespace berth::keys {
namespace {

/// A flag, or a map with `within`.
struct GangOrFlag {
  static bool read(Reader& in, const Value& value, std::optional<Gang>& gang) {
    if (value.is_map()) return in.map(value, {"within"}) && in.read_name(value["within"], gang.emplace().within);
    bool wanted = false;
    if (in.read(value, wanted) && wanted) gang.emplace();
    return wanted;
  }
  static Json write(const std::optional<Gang>& gang) {
    return !gang ? Json() : gang->within.empty() ? Json(true) : Json{{"within", gang->within}};
  }
  static Json schema(Definitions& /*definitions*/) {
    return json_literal(
        R"({"type": ["boolean", "object"], "properties": {"within": {"type": "string"}}, "additionalProperties": false})");
  }
};

void check_gang(Reader& in, const Value& deployment, Spec& spec) {
  if (!spec.pod.gang) return;
  const Value& gang = deployment["gang"];
  if (spec.kind == Kind::System) in.problem(gang, "is not for a system deployment");
  if (spec.replicas > kLargestGang) in.problem(gang, "has more than the limit of 1,000 replicas");
  if (spec.pod.binds()) in.problem(gang, "moves whole, so no named volume may bind it; use a scratch or a host volume");
  if (spec.update.canary > 0) in.problem(gang, "is updated whole, and so cannot have a canary");
  // Members connect to each other at ports that nobody has listed.
  if (spec.pod.driver() == Driver::Container && spec.pod.network.mode.empty()) spec.pod.network.mode = kHostNetwork;
}

void check_parallelism(Reader& in, const Value& deployment, Spec& spec) {
  if (spec.parallelism > 0 && (spec.kind != Kind::Batch || spec.pod.gang))
    in.problem(deployment["parallelism"], "is for a batch that is not a gang");
}

}  // namespace

KeyTable<Spec>::Rows gang_keys() {
  return {
      key<GangOrFlag, &Spec::pod, &PodTemplate::gang>(
          "gang", "Runs all its replicas or none, and with within, under one value of that label.")
          .examples(R"([true, {"within": "rack"}])")
          .then(check_gang),
      key<Whole<0, limits::kReplicas>, &Spec::parallelism>("parallelism",
                                                           "The most replicas of a batch that run at once. 0 is all.")
          .then(check_parallelism),
  };
}

}  // namespace berth::keys
