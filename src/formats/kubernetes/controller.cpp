#include "formats/kubernetes/controller.h"

#include <fmt/format.h>

#include <algorithm>
#include <climits>

#include "formats/kubernetes/known_keys.h"
#include "model/limits.h"

namespace berth::kubernetes {
namespace {

constexpr Portion kAQuarter{25, true};

void read_update(Reader& in, const Value& spec, const std::string& kind, Controller& controller) {
  UpdatePolicy& update = controller.update = default_update(controller.replicas);
  const Value& strategy = spec[kind == "Deployment" ? "strategy" : "updateStrategy"];
  const Value& rolling = strategy["rollingUpdate"];
  const bool surges = kind == "Deployment";
  update.max_surge =
      portion_of(in, rolling["maxSurge"]).value_or(surges ? kAQuarter : Portion()).rounded_up(controller.replicas);
  update.max_unavailable = portion_of(in, rolling["maxUnavailable"])
                               .value_or(surges ? kAQuarter : Portion{1})
                               .rounded_down(controller.replicas);
  if (strategy["type"].text == "Recreate") {
    update.max_surge = 0;
    update.max_unavailable = controller.replicas;
  }
  if (update.max_surge == 0) update.max_unavailable = std::max(1, update.max_unavailable);
  update.min_healthy = std::chrono::seconds(whole_of(in, spec["minReadySeconds"], 0, INT_MAX).value_or(0));
  if (const auto deadline = whole_of(in, spec["progressDeadlineSeconds"], 1, INT_MAX))
    update.deadline = std::chrono::seconds(*deadline);
  update.deadline = std::max<Duration>(update.deadline, 2 * update.min_healthy);
}

void note_what_is_not_used(Reader& in, const Value& spec, Remarks& remarks) {
  static const std::string kFields = known_words(kControllerFates);
  note_unknown(in, spec, kFields, remarks);
  const Value& strategy = spec["updateStrategy"];
  const auto holds_pods_back = [&](bool applies, const char* field) {
    if (applies) remarks.insert(fmt::format("{} is not used: an update replaces every pod", field));
  };
  holds_pods_back(is_true(in, spec["paused"]), "paused");
  holds_pods_back(strategy["type"].text == "OnDelete", "OnDelete");
  holds_pods_back(whole_of(in, strategy["rollingUpdate"]["partition"], 0, INT_MAX) > 0, "partition");
}

void read_job(Reader& in, const Value& spec, const Value& status, Controller& job) {
  const int at_once = whole_of(in, spec["parallelism"], 0, limits::kReplicas).value_or(1);
  job.replicas = whole_of(in, spec["completions"], 0, limits::kReplicas).value_or(at_once);
  job.replicas = std::max(0, job.replicas - whole_of(in, status["succeeded"], 0, INT_MAX).value_or(0));
  job.parallelism = at_once < job.replicas ? at_once : 0;
  job.is_idle = at_once == 0 || is_true(in, spec["suspend"]) ||
                std::ranges::any_of(status["conditions"].children(), [](const Value& condition) {
                  return condition["status"].text == "True" &&
                         (condition["type"].text == "Complete" || condition["type"].text == "Failed");
                });
}

}  // namespace

UpdatePolicy default_update(int replicas) {
  return {.max_surge = std::max(1, kAQuarter.rounded_up(replicas)),
          .max_unavailable = kAQuarter.rounded_down(replicas),
          .min_healthy = {},
          .auto_revert = false};
}

Controller read_controller(Reader& in, const Value& object, const ObjectId& id, const Setting::Running* running) {
  const Value& spec = in.required(object, "spec");
  const Value& inner = id.kind == "CronJob" && spec ? in.required(spec, "jobTemplate")["spec"] : spec;
  Controller controller{.spec = &spec};
  if (!inner) return controller;
  if (const Value& pod = in.required(inner, "template")) {
    controller.shape = shape_of(in, pod, id.project);
    controller.digest = TemplateDigest(pod);
    note_unknown(in, pod, " metadata spec ", controller.remarks);
  }
  if (id.kind == "Job" || id.kind == "CronJob") {
    read_job(in, inner, object["status"], controller);
    controller.is_idle = controller.is_idle || is_true(in, spec["suspend"]);
    return controller;
  }
  controller.replicas =
      whole_of(in, spec["replicas"], 0, limits::kReplicas).value_or(running != nullptr ? running->replicas : 1);
  note_what_is_not_used(in, spec, controller.remarks);
  read_update(in, spec, id.kind, controller);
  controller.first_ordinal = whole_of(in, spec["ordinals"]["start"], 0, limits::kReplicas).value_or(0);
  for (const Value& claim : in.items(spec["volumeClaimTemplates"]))
    controller.claim_templates[text_of(in, claim["metadata"]["name"])] = text_of(in, claim["spec"]["storageClassName"]);
  return controller;
}

}  // namespace berth::kubernetes
