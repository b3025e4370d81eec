#include <algorithm>

#include "formats/nomad/group.h"
#include "model/limits.h"
#include "model/quantity.h"

namespace berth::nomad {

void add_restart(Group& group) {
  if (const auto limit = group.stanza.duration("max_run_duration"); limit > 0s)
    group.deployment["time_limit"] = text_at(group.stanza["max_run_duration"].offset(), spell(*limit));
  const Stanza restart = group.main.block("restart").inheriting(group.stanza.block("restart"));
  const auto attempts = restart.whole("attempts");
  const std::string mode = restart.text("mode");
  if (!mode.empty() && mode != "fail" && mode != "delay") restart.problem("mode", "must be fail or delay");
  if (group.job.text("type") == "batch") {
    if (mode == "delay")
      restart.unsupported("mode", "a batch pod is tried `attempts` more times and then fails; write mode = \"fail\"");
    if (attempts) group.deployment["retries"] = text_at(restart.offset(), *attempts);
    return;
  }
  // Nomad reschedules a task that runs out of attempts, so the pod is restarted unless rescheduling is off too.
  const Stanza reschedule = group.stanza.block("reschedule").inheriting(group.job.block("reschedule"));
  const bool reschedules = !reschedule["unlimited"] || reschedule.flag("unlimited") || reschedule.whole("attempts") > 0;
  if (attempts == 0 && mode != "delay" && (group.is_batch() || !reschedules)) {
    group.deployment["restart"] = "never";
    return;
  }
  if (group.is_batch()) group.deployment["restart"] = "on_failure";
  if (attempts && mode != "delay") restart.ignored("attempts");
}

void add_update(Group& group) {
  const Stanza update = group.stanza.block("update").inheriting(group.job.block("update"));
  const std::int64_t canaries = update.whole("canary").value_or(0);
  const bool is_service = group.job.text("type").empty() || group.job.text("type") == "service";
  if (canaries > 0 && !is_service && !update.flag("auto_promote"))
    update.unsupported("canary",
                       "only a service's canaries can wait to be promoted; add auto_promote = true, or take this out");
  if (update.text("health_check") == "manual")
    update.unsupported("health_check", "Berth judges health itself; take this out");
  if (update.text("health_check") == "task_states") update.ignored("health_check");
  if (group.job.text("type") == "batch" && !update) return;

  // Without canaries Nomad stops a task before it starts the next, which a job may rely on. 0 is all at once.
  const std::int64_t together = update.whole("max_parallel").value_or(1);
  const std::int64_t most = together > 0 ? together : limits::kReplicas;
  Datum::Map policy{{"max_surge", text_at(0, canaries)},
                    {"max_unavailable", text_at(0, canaries > 0 ? 0 : most)},
                    {"auto_revert", Datum::boolean(update.flag("auto_revert"))}};
  if (canaries > 0 && is_service) {
    policy["canary"] = text_at(update["canary"].offset(), canaries);
    policy["auto_promote"] = Datum::boolean(update.flag("auto_promote"));
  }
  if (const auto span = update.duration("min_healthy_time")) policy["min_healthy"] = spell(*span);
  const auto progress = update.duration("progress_deadline");
  const auto deadline = progress > 0s ? progress : update.duration("healthy_deadline");
  if (deadline > 0s) policy["deadline"] = spell(*deadline);
  if (progress > 0s && update["healthy_deadline"] && !group.deployment.contains("healthcheck"))
    update.ignored("healthy_deadline");
  group.deployment["update"] = Datum(std::move(policy)).at(update.offset());
}

}  // namespace berth::nomad
