#include "formats/keys/autoscale_keys.h"

#include "formats/keys/syntax.h"
#include "model/autoscale.h"
#include "model/text.h"

namespace berth::keys {
namespace {

/// `70%` or `70`. It may pass 100, since a pod's limit may be above its request.
struct CpuTarget {
  static constexpr int kHighest = 999;

  static bool read(Reader& in, const Value& value, int& target) {
    return in.parse(value, target, [](std::string_view text) -> Result<int> {
      if (auto whole = parse_percent(text, 1, kHighest)) return whole;
      return invalid("must be a whole percent of the pods' CPU request, from 1% to {}%, not {}", kHighest, quote(text));
    });
  }
  static Json write(int target) { return fmt::format("{}%", target); }
  static Json schema(Definitions& /*definitions*/) {
    return {{"type", Json::array({"integer", "string"})},
            {"minimum", 1},
            {"maximum", kHighest},
            {"pattern", "^[1-9][0-9]{0,2}%?$"}};
  }
};

const KeyTable<Autoscale>& autoscale_keys() {
  using Bound = Whole<1, kMostAutoscaledReplicas>;
  static const KeyTable<Autoscale> kKeys(
      {.name = "autoscale"},
      {
          key<Bound, &Autoscale::min>("min", "The fewest replicas."),
          key<Bound, &Autoscale::max>("max", "The most replicas.").required(),
          key<CpuTarget, &Autoscale::cpu>("cpu", "The part of its CPU request that a pod should use.").required(),
          key<PositiveTimeSpan, &Autoscale::down_after>("down_after",
                                                        "How long use must stay low before replicas are taken away."),
          key<TimeSpan, &Autoscale::warm_up>("warm_up", "How long a pod must be healthy before its use counts."),
      });
  return kKeys;
}

/// It leaves out a policy that has a bad value, so that the defaults in its place cause no further problems.
struct AutoscalePolicy : Optional<Nested<autoscale_keys>> {
  static bool read(Reader& in, const Value& value, std::optional<Autoscale>& policy) {
    const std::size_t problems_before = in.problems();
    if (Optional::read(in, value, policy) && policy->min > policy->max && in.problems() == problems_before)
      in.problem(value["min"], fmt::format("is {}, which is above max ({})", policy->min, policy->max));
    if (in.problems() > problems_before) policy.reset();
    return policy.has_value();
  }
};

void check_autoscale(Reader& in, const Value& deployment, Spec& spec) {
  if (!spec.autoscale) return;
  const Autoscale& policy = *spec.autoscale;
  if (spec.kind != Kind::Service) {
    return in.problem(deployment["autoscale"],
                      fmt::format("is only for a service, and this is a {} deployment", name_of(spec.kind)));
  }
  if (const std::string obstacle = autoscale_obstacle(policy, spec.pod); !obstacle.empty())
    in.problem(deployment["autoscale"], obstacle);
  if (!deployment["replicas"]) spec.replicas = policy.min;
  if (spec.replicas < policy.min || spec.replicas > policy.max) {
    in.problem(deployment["replicas"],
               fmt::format("is the count that autoscale starts with, so it must be from {} to {}; or take it out",
                           policy.min, policy.max));
  }
}

}  // namespace

Key<Spec> autoscale_key() {
  return key<AutoscalePolicy, &Spec::autoscale>("autoscale", "Makes a service's replicas follow its pods' use of CPU.")
      .examples(R"([{"min": 2, "max": 10, "cpu": "70%"},
                    {"max": 200, "cpu": "50%", "down_after": "15m", "warm_up": "2m"}])")
      .then(check_autoscale);
}

}  // namespace berth::keys
