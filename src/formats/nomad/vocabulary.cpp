#include "formats/nomad/vocabulary.h"

#include <algorithm>
#include <map>

#include "model/text.h"

namespace berth::nomad {
namespace {

bool has(const Vocabulary::Words& words, std::string_view word) { return std::ranges::count(words, word) > 0; }

std::string why_unsupported(std::string_view key) {
  static const std::map<std::string_view, std::string_view> kAdvice{
      {"vault", "Berth does not talk to Vault; convert the job, and give it secrets from `berth secret set`"},
      {"secret", "Berth has secrets of its own; convert the job, and give it secrets from `berth secret set`"},
      {"connect", "Berth has no service mesh; find the other services with `berth services`"},
  };
  const auto found = kAdvice.find(key);
  return std::string(found != kAdvice.end()
                         ? found->second
                         : "Berth has nothing like it, so the job would run differently; take it out "
                           "if the job can do without");
}

}  // namespace

Vocabulary::Words Vocabulary::all() const {
  Words words;
  for (const Words* some : {&blocks, &read, &ignored, &unsupported})
    words.insert(words.end(), some->begin(), some->end());
  return words;
}

const Vocabulary& vocabulary_of(std::string_view type) {
  static const std::map<std::string_view, Vocabulary> kByType{
      {"job",
       {{"group", "task", "constraint", "affinity", "spread", "update", "periodic", "parameterized"},
        {"id", "name", "type", "priority", "datacenters", "node_pool", "meta"},
        {"region", "namespace", "all_at_once", "migrate", "reschedule", "ui", "consul_token", "consul_namespace",
         "vault_token", "vault_namespace"},
        {"multiregion", "vault", "secret", "payload", "stop"}}},
      {"group",
       {{"task", "constraint", "affinity", "spread", "update", "restart", "network", "service", "ephemeral_disk",
         "volume"},
        {"name", "count", "meta", "shutdown_delay", "max_run_duration"},
        {"migrate", "reschedule", "scaling", "consul"},
        {"vault", "secret", "disconnect", "max_client_disconnect", "stop_after_client_disconnect",
         "prevent_reschedule_on_lost"}}},
      {"task",
       {{"constraint", "affinity", "restart", "service", "resources", "template", "artifact", "dispatch_payload",
         "lifecycle", "volume_mount"},
        {"name", "driver", "config", "user", "env", "meta", "leader", "kill_timeout", "kill_signal", "shutdown_delay",
         "identity"},
        {"logs", "action", "scaling", "consul"},
        {"vault", "secret", "csi_plugin", "schedule", "kind"}}},
      {"template",
       {{},
        {"data", "source", "destination", "perms", "env", "change_mode", "change_signal", "left_delimiter",
         "right_delimiter"},
        {"splay", "wait", "vault_grace", "error_on_missing_key"},
        {"uid", "gid", "change_script", "once"}}},
      {"artifact", {{}, {"source", "destination", "mode", "options", "headers", "chown"}, {}, {"insecure"}}},
      {"lifecycle", {{}, {"hook", "sidecar"}}},
      {"volume",
       {{},
        {"name", "type", "source", "read_only"},
        {"access_mode", "attachment_mode", "mount_options"},
        {"per_alloc", "sticky"}}},
      {"volume_mount", {{}, {"volume", "destination", "read_only"}, {"propagation_mode", "selinux_label"}}},
      {"dns", {{}, {"servers", "searches", "options"}}},
      {"dispatch_payload", {{}, {"file"}}},
      {"periodic", {{}, {"cron", "crons", "time_zone", "prohibit_overlap", "enabled"}}},
      {"parameterized", {{}, {"payload", "meta_required", "meta_optional"}}},
      {"constraint",
       {{},
        {"attribute", "operator", "value", "version", "semver", "regexp", "set_contains", "set_contains_all",
         "set_contains_any", "distinct_hosts", "distinct_property"}}},
      {"affinity",
       {{},
        {"attribute", "operator", "value", "weight", "version", "semver", "regexp", "set_contains", "set_contains_all",
         "set_contains_any"}}},
      {"spread", {{"target"}, {"attribute", "weight"}}},
      {"target", {{}, {"value", "percent"}}},
      {"resources",
       {{"network", "device"}, {"cpu", "cores", "memory", "memory_max"}, {"disk", "iops", "numa", "secrets"}}},
      {"device", {{"constraint", "affinity"}, {"name", "count"}}},
      {"ephemeral_disk", {{}, {"size", "sticky", "migrate"}}},
      {"network", {{"port", "dns"}, {"mode", "hostname"}, {"mbits", "device", "cidr", "ip"}, {"cni"}}},
      {"port", {{}, {"label", "static", "to", "host_network"}, {}, {"ignore_collision"}}},
      // `add_services` reports a service's registration as a whole, so its keys count as read.
      {"service",
       {{"check", "check_restart"},
        {"name", "port", "provider", "tags", "canary_tags", "enable_tag_override", "address", "address_mode", "meta",
         "canary_meta", "tagged_addresses", "task", "on_update", "identity", "weights", "cluster", "kind", "id"},
        {},
        {"connect"}}},
      {"check",
       {{"check_restart"},
        {"name", "type", "port", "path", "protocol", "method", "command", "args", "interval", "timeout", "task",
         "header"},
        {"address_mode", "advertise", "initial_status", "notes", "expose", "tls_server_name", "tls_skip_verify",
         "success_before_passing", "failures_before_critical", "failures_before_warning", "on_update", "grpc_service",
         "grpc_use_tls", "id"},
        {"body"}}},
      {"check_restart", {{}, {"limit", "grace"}, {"ignore_warnings"}}},
      {"update",
       {{},
        {"max_parallel", "canary", "auto_promote", "auto_revert", "min_healthy_time", "healthy_deadline",
         "progress_deadline", "health_check"},
        {"stagger"}}},
      {"restart", {{}, {"attempts", "mode"}, {"delay", "interval", "render_templates"}}},
  };
  return kByType.at(type);
}

bool takes_label(std::string_view type) {
  return type == "job" || type == "group" || type == "task" || type == "port" || type == "target" || type == "device" ||
         type == "volume";
}

void check_keys(const Stanza& stanza, bool written_by_nomad) {
  const Vocabulary& words = vocabulary_of(stanza.type());
  for (const auto& [key, value] : stanza.body().members()) {
    if (key.empty() || has(words.read, key)) continue;
    if (has(words.blocks, key)) {
      for (const Stanza& inner : stanza.blocks(key)) check_keys(inner, written_by_nomad);
    } else if (!has(words.ignored, key) && !has(words.unsupported, key) && !written_by_nomad) {
      stanza.problem(key, fmt::format("a {} has no such key{}", stanza.type(),
                                      stanza.diagnostics().are_many() ? "" : suggestion(key, words.all())));
    } else if (is_blank(value)) {
      continue;
    } else if (has(words.ignored, key)) {
      stanza.ignored(key);
    } else {
      stanza.unsupported(key, why_unsupported(key));
    }
  }
}

}  // namespace berth::nomad
