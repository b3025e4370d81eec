#include "formats/compose/read_compose.h"

#include <algorithm>

#include "formats/compose/service.h"
#include "model/text.h"

namespace berth::compose {
namespace {

constexpr Fates kFileKeys{"version name services volumes configs secrets include", "networks", "models"};
constexpr Fates kServiceKeys{
    .used =
        "build cap_add cap_drop command configs container_name cpus depends_on deploy devices dns dns_opt dns_search "
        "entrypoint env_file environment expose extends extra_hosts gpus healthcheck hostname image init label_file "
        "labels links mac_address mem_limit mem_reservation network_mode networks platform ports privileged profiles "
        "pull_policy read_only restart scale secrets security_opt shm_size stdin_open stop_grace_period stop_signal "
        "sysctls tmpfs tty ulimits user volumes working_dir",
    .ignored =
        "annotations attach cpu_shares develop isolation logging mem_swappiness memswap_limit oom_score_adj "
        "pull_refresh_after",
    .unsupported =
        "blkio_config cgroup cgroup_parent cpu_count cpu_percent cpu_period cpu_quota cpu_rt_period "
        "cpu_rt_runtime cpuset credential_spec device_cgroup_rules domainname external_links group_add ipc "
        "models oom_kill_disable pid pids_limit post_start pre_stop provider runtime storage_opt "
        "use_api_socket userns_mode uts volumes_from"};

Datum deployment_of(Service service) {
  check_keys(service.keys, kServiceKeys);
  service.deployment["project"] = service.project.name();
  service.deployment["name"] = made_dns_safe(service.name);
  for (const auto step : {add_program, add_container_settings, add_healthcheck, add_dependencies, add_network,
                          add_volumes, add_configs_and_secrets, add_deploy})
    step(service);
  service.deployment["files"] = std::move(service.files);
  service.deployment["constraints"] = std::move(service.constraints);
  std::erase_if(service.deployment, [](const auto& member) {
    const Datum& value = member.second;
    return !value || ((value.is_map() || value.is_list()) && value.values() == 1);
  });
  return Datum(std::move(service.deployment)).at(service.keys.offset());
}

}  // namespace

bool is_compose(const Document& document) {
  if (document.roots().empty()) return false;
  const Value& root = document.roots().front();
  // A deployment of Berth's may have a lone service too, whose values are not maps.
  const bool has_services =
      root["services"].is_map() && std::ranges::any_of(root["services"].children(), &Value::is_map);
  return has_services || root["include"] || (root["services"].is_map() && !root["services"]["name"]);
}

void rewrite_compose(Document& document, JobInputs& inputs, Diagnostics& diagnostics, SecretValues& secrets) {
  const std::vector<Value> roots = document.take_roots();
  if (roots.size() > 1) return diagnostics.problem(roots[1].offset, "", "a Compose file is one YAML document");
  try {
    Project project(document, roots.front(), inputs, diagnostics);
    check_keys(project.file(), kFileKeys);
    if (project.file()["include"])
      project.file().unsupported("include", "other files are not read; deploy what `docker compose config` prints");
    Relations relations;
    find_dependencies(project, relations);
    find_names_in_use(project, relations);
    find_volume_owners(project, relations);
    DocumentBuilder builder(document);
    for (const auto& [name, keys] : project.services())
      build(builder, deployment_of({project, relations, name, keys, secrets}), keys.offset());
    if (project.services().size() > 1)
      project.file().warning(
          "services",
          "so that they reach each other across nodes, the ports that they listen on are open at free "
          "host ports; an agent's --publish-address keeps those on a private network");
  } catch (const hcl::Fault& fault) {
    diagnostics.problem(fault.offset, "", fault.cause);
  } catch (const DocumentBuilder::Refused& refused) {
    diagnostics.problem(0, "", refused.cause);
  }
}

}  // namespace berth::compose
