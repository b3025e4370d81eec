#include "formats/kubernetes/program.h"

#include "formats/keys/parse_names.h"
#include "formats/kubernetes/known_keys.h"
#include "formats/kubernetes/requests.h"
#include "model/text.h"

namespace berth::kubernetes {
namespace {

constexpr Fates kSecurityFates{
    .used =
        "allowPrivilegeEscalation capabilities privileged readOnlyRootFilesystem runAsGroup runAsNonRoot runAsUser "
        "seccompProfile sysctls",
    .ignored = "fsGroup fsGroupChangePolicy seLinuxChangePolicy windowsOptions",
    .unsupported = "appArmorProfile procMount seLinuxOptions supplementalGroups supplementalGroupsPolicy"};
constexpr Fates kJobFates{
    .used = "activeDeadlineSeconds backoffLimit completionMode completions parallelism suspend template",
    .ignored = "manualSelector podReplacementPolicy selector ttlSecondsAfterFinished",
    .unsupported = "backoffLimitPerIndex managedBy maxFailedIndexes podFailurePolicy successPolicy"};
constexpr Fates kCronJobFates{"concurrencyPolicy jobTemplate schedule suspend timeZone",
                              "failedJobsHistoryLimit startingDeadlineSeconds successfulJobsHistoryLimit"};

void check_keys(const Section& section, const Fates& fates) { check_fates(section, fates, "Kubernetes", "pod"); }

void add_resources(Program& program, Reader& in, const Value& container) {
  const Resources request = request_of_container(in, container);
  Datum::Map asked;
  if (request.cpu.value > 0) asked["cpu"] = spell(request.cpu);
  if (request.memory.value > 0) asked["memory"] = spell(request.memory);
  if (request.disk.value > 0) asked["disk"] = spell(request.disk);
  for (const auto& [name, count] : request.countable) asked[name] = std::to_string(count);
  // A request is no limit there, as it is here.
  const Resources limit = resources_of(in, container["resources"]["limits"]);
  Datum::Map limits;
  if (limit.cpu != request.cpu) limits["cpu"] = limit.cpu.value > 0 ? spell(limit.cpu) : "none";
  if (limit.memory != request.memory) limits["memory"] = limit.memory.value > 0 ? spell(limit.memory) : "none";
  const std::uint32_t offset = container["resources"].offset;
  if (!asked.empty()) program.keys["resources"] = Datum(std::move(asked)).at(offset);
  if (!limits.empty()) program.keys["limits"] = Datum(std::move(limits)).at(offset);
}

void add_security(Program& program) {
  const Section own = checked(program.container, "securityContext", kSecurityFates);
  const Section shared = checked(program.pod, "securityContext", kSecurityFates);
  const auto giver_of = [&](std::string_view key) -> const Section& { return own[key] ? own : shared; };
  const std::string user = giver_of("runAsUser").text("runAsUser");
  const std::string group = giver_of("runAsGroup").text("runAsGroup");
  if (!user.empty()) program.keys["user"] = group.empty() ? user : user + ':' + group;
  if (user.empty() && !group.empty()) giver_of("runAsGroup").unsupported("runAsGroup", "needs runAsUser too");
  if (user.empty() && giver_of("runAsNonRoot").flag("runAsNonRoot"))
    giver_of("runAsNonRoot").warning("runAsNonRoot", "the image's user is not checked; set runAsUser");
  if (own.flag("privileged")) program.keys["privileged"] = own["privileged"];
  if (own.flag("readOnlyRootFilesystem")) program.keys["read_only"] = own["readOnlyRootFilesystem"];
  const Section capabilities = checked(own, "capabilities", {"add drop"});
  program.keys["cap_add"] = capabilities["add"];
  program.keys["cap_drop"] = capabilities["drop"];
  Datum::List options;
  if (own["allowPrivilegeEscalation"] && !own.flag("allowPrivilegeEscalation"))
    options.emplace_back("no-new-privileges");
  const Section seccomp = checked(giver_of("seccompProfile"), "seccompProfile", {"type", "", "localhostProfile"});
  if (seccomp.text("type") == "Unconfined") options.emplace_back("seccomp=unconfined");
  if (!options.empty()) program.keys["security_opt"] = std::move(options);
  Datum::Map sysctls;
  for (const Section& sysctl : checked_items(shared, "sysctls", {"name value"}))
    sysctls[sysctl.text("name")] = sysctl["value"];
  if (!sysctls.empty()) program.keys["sysctls"] = std::move(sysctls);
}

Program program_of(const Workload& workload, const Manifests& manifests, const Section& pod, const Value& container) {
  constexpr std::int64_t kUsualGraceSeconds = 30;
  Program program{workload, manifests, pod, {"container", Datum::from(container), pod.diagnostics()}};
  const Section& keys = program.container;
  check_keys(keys, kContainerFates);
  const auto image = parse_image(keys.text("image"));
  if (!image) keys.unsupported("image", image.error().message);
  program.keys["image"] = image.value_or("missing");
  const std::string pull = keys.text("imagePullPolicy");
  const std::string last_part = image.value_or("").substr(image.value_or("").rfind('/') + 1);
  const bool is_latest = last_part.find(':') == std::string::npos || last_part.ends_with(":latest");
  if (pull == "Always" || (pull.empty() && is_latest)) program.keys["pull"] = "always";
  if (pull == "Never") program.keys["pull"] = "never";
  program.keys["work_dir"] = keys["workingDir"];
  program.keys["stop_grace"] = std::to_string(pod.whole("terminationGracePeriodSeconds").value_or(kUsualGraceSeconds));
  program.keys["leave_port_variable"] = Datum::boolean(true);
  Reader in(*written_shape(workload).document);  // What is wrong with the amounts is already reported.
  add_resources(program, in, container);
  for (const auto step : {add_security, add_environment_and_command, add_mounts, add_probes}) step(program);
  if (!program.files.empty()) program.keys["files"] = std::move(program.files);
  return program;
}

void add_network(const Section& pod, Datum::Map& deployment) {
  if (pod.flag("hostNetwork")) deployment["network_mode"] = "host";
  deployment["hostname"] = pod["hostname"];
  const Section dns = checked(pod, "dnsConfig", {"nameservers searches options"});
  deployment["dns"] = dns["nameservers"];
  deployment["dns_search"] = dns["searches"];
  Datum::List options;
  for (const Section& option : checked_items(dns, "options", {"name value"}))
    options.emplace_back(option.text("name") + (option["value"] ? ':' + option.text("value") : ""));
  if (!options.empty()) deployment["dns_options"] = std::move(options);
  Datum::Map hosts;
  for (const Section& alias : checked_items(pod, "hostAliases", {"ip hostnames"})) {
    for (const std::string& name : alias.texts("hostnames")) hosts[name] = alias["ip"];
  }
  if (!hosts.empty()) deployment["extra_hosts"] = std::move(hosts);
}

void add_job(const Section& job, Datum::Map& deployment) {
  constexpr std::int64_t kUsualRetries = 6;
  check_keys(job, kJobFates);
  deployment["retries"] = std::to_string(job.whole("backoffLimit").value_or(kUsualRetries));
  if (job["activeDeadlineSeconds"]) deployment["time_limit"] = job["activeDeadlineSeconds"];
}

void add_lifetime(const Workload& workload, const Section& pod, Datum::Map& deployment) {
  static const std::map<std::string, const char*> kOverlaps{{"Forbid", "skip"}, {"Replace", "replace"}};
  const Spec& spec = workload.spec;
  const std::string restart = pod.text("restartPolicy");
  const bool ends = spec.kind == Kind::Batch || (workload.id.kind == "Pod" && !restart.empty() && restart != "Always");
  deployment["kind"] = std::string(name_of(ends ? Kind::Batch : spec.kind));
  if (spec.kind != Kind::System) deployment["replicas"] = std::to_string(spec.replicas);
  if (spec.parallelism > 0) deployment["parallelism"] = std::to_string(spec.parallelism);
  if (workload.id.kind == "Pod" && restart == "Never") deployment["restart"] = "never";
  if (ends) deployment["time_limit"] = pod["activeDeadlineSeconds"];
  if (!ends && pod["activeDeadlineSeconds"]) pod.unsupported("activeDeadlineSeconds", "is only for a pod that ends");
  if (workload.controller == nullptr) return;
  const Section outer("spec", Datum::from(*workload.controller->spec), pod.diagnostics());
  if (workload.id.kind == "Job") return add_job(outer, deployment);
  if (workload.id.kind == "StatefulSet" && spec.replicas > 1)
    outer.warning("replicas",
                  "the pods start together, and have no host names of their own by which to find each other");
  if (workload.id.kind != "CronJob") return check_keys(outer, kControllerFates);
  check_keys(outer, kCronJobFates);
  add_job(outer.section("jobTemplate").section("spec"), deployment);
  const auto overlap = kOverlaps.find(outer.text("concurrencyPolicy"));
  deployment.insert({{"schedule", outer["schedule"]},
                     {"time_zone", outer["timeZone"]},
                     {"overlap", overlap != kOverlaps.end() ? overlap->second : "allow"}});
}

}  // namespace

Section checked(const Section& parent, std::string_view key, const Fates& fates) {
  Section section = parent.section(key);
  check_keys(section, fates);
  return section;
}

std::vector<Section> checked_items(const Section& parent, std::string_view key, const Fates& fates) {
  std::vector<Section> sections;
  for (const Datum& item : one_or_more(parent[key])) {
    if (!item.is_map()) parent.problem(key, fmt::format("expected maps, not {}", item.kind()));
    if (item.is_map()) check_keys(sections.emplace_back(std::string(key), item, parent.diagnostics()), fates);
  }
  return sections;
}

const PodShape& written_shape(const Workload& workload) {
  return workload.controller != nullptr ? workload.controller->shape : *workload.shape;
}

Datum deployment_of(const Workload& workload, const Manifests& manifests, Diagnostics& diagnostics) {
  const Value& spec = *written_shape(workload).spec;
  const Section pod("pod", Datum::from(spec), diagnostics, /*is_outer=*/true);
  check_keys(pod, kPodFates);
  const std::span<const Value> containers = spec["containers"].children();
  if (containers.empty() || !spec["containers"].is_list()) hcl::fault(spec.offset, "needs a list of containers");

  Datum::List tasks;
  const auto add_task = [&](const Value& container, bool is_beside) {
    Program task = program_of(workload, manifests, pod, container);
    task.keys["name"] = made_dns_safe(task.container.text("name"));
    task.keys["when"] = is_beside ? "beside" : "before";
    return task.keys;
  };
  for (const Value& container : spec["initContainers"].children())
    tasks.push_back(Datum(add_task(container, is_sidecar(container))).at(container.offset));
  for (const Value& container : containers.subspan(1)) {
    Datum::Map task = add_task(container, true);
    if (workload.spec.kind == Kind::Batch) task["awaited"] = Datum::boolean(true);
    tasks.push_back(Datum(std::move(task)).at(container.offset));
  }
  const Program main = program_of(workload, manifests, pod, containers.front());
  Datum::Map deployment = main.keys;
  deployment.insert({{"project", workload.spec.project}, {"name", workload.spec.name}});
  if (!tasks.empty()) deployment["tasks"] = std::move(tasks);
  const Datum ports = ports_of(main, deployment);
  deployment["ports"] = ports;
  add_network(pod, deployment);
  add_lifetime(workload, pod, deployment);
  return Datum(std::move(deployment)).at(spec.offset);
}

}  // namespace berth::kubernetes
