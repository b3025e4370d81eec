// A pod's ports, the Services that lead to them, and its probes.

#include "formats/kubernetes/program.h"
#include "model/text.h"

namespace berth::kubernetes {
namespace {

constexpr Fates kProbeFates{"exec failureThreshold httpGet initialDelaySeconds periodSeconds tcpSocket timeoutSeconds",
                            "successThreshold terminationGracePeriodSeconds", "grpc"};
constexpr Fates kContainerPortFates{"containerPort hostIP hostPort name protocol"};
constexpr std::array kProbes{"livenessProbe", "readinessProbe"};

/// The containers that go on running.
std::vector<Section> lasting_containers(const Section& pod) {
  std::vector<Section> sections;
  for (const char* key : {"containers", "initContainers"}) {
    for (const Datum& item : one_or_more(pod[key])) {
      const Section container("container", item, pod.diagnostics());
      if (container && (key == std::string_view("containers") || container.text("restartPolicy") == "Always"))
        sections.push_back(container);
    }
  }
  return sections;
}

/// A port by its number or its name; 0 if there is none.
std::int64_t port_called(const Section& pod, const std::string& name) {
  if (const auto number = to_integer(name)) return *number;
  for (const Section& container : lasting_containers(pod)) {
    for (const Section& port : checked_items(container, "ports", kContainerPortFates)) {
      if (!name.empty() && port.text("name") == name) return port.whole("containerPort").value_or(0);
    }
  }
  return 0;
}

class PortList {
 public:
  /// Returns null if the number already leads elsewhere.
  Datum::Map* add(std::int64_t number, std::int64_t target, const std::string& protocol) {
    const std::string wanted = protocol == "UDP" ? "udp" : "tcp";
    const Datum to = target == number ? Datum() : Datum(std::to_string(target));
    const auto [entry, is_new] =
        ports_.try_emplace(number, Datum::Map{{"port", std::to_string(number)}, {"to", to}, {"protocol", wanted}});
    Datum::Map& port = entry->second;
    if (port["to"] != to) return nullptr;
    if (port["protocol"].text() != wanted) port["protocol"] = "both";
    return &port;
  }

  [[nodiscard]] Datum list() const {
    Datum::List items;
    for (const auto& [number, port] : ports_) items.emplace_back(port);
    return items.empty() ? Datum() : Datum(std::move(items));
  }

 private:
  std::map<std::int64_t, Datum::Map> ports_;
};

void add_container_ports(const Section& pod, const Section& container, PortList& ports) {
  const auto add = [&](std::int64_t number, const std::string& protocol) {
    Datum::Map* port = number > 0 ? ports.add(number, number, protocol) : nullptr;
    if (port != nullptr && pod.flag("hostNetwork")) (*port)["host"] = std::to_string(number);
    return port;
  };
  for (const Section& given : checked_items(container, "ports", kContainerPortFates)) {
    if (given.text("protocol") == "SCTP") given.unsupported("protocol", "must be TCP or UDP");
    Datum::Map* port = add(given.whole("containerPort").value_or(0), given.text("protocol"));
    if (port == nullptr || is_blank(given["hostPort"])) continue;
    (*port)["host"] = given["hostPort"];
    if (!is_blank(given["hostIP"])) (*port)["address"] = given["hostIP"];
  }
  for (const char* probe : kProbes) {
    for (const char* way : {"httpGet", "tcpSocket"})
      add(port_called(pod, container.section(probe).section(way).text("port")), "TCP");
  }
}

bool leads_to(const Value& service, const Workload& workload) {
  const Value& selector = service["spec"]["selector"];
  const Labels& labels = workload.spec.rules.pod_labels;
  return selector.size > 0 && std::ranges::all_of(selector.children(), [&](const Value& wanted) {
           const auto label = labels.find(std::string(wanted.key));
           return label != labels.end() && label->second == wanted.text;
         });
}

void add_service(const Program& main, const std::string& name, const Value& service, PortList& ports) {
  const auto is_selected = [&](const Workload& each) {
    return each.id.project == main.workload.id.project && leads_to(service, each);
  };
  if (std::ranges::count_if(main.manifests.workloads, is_selected) > 1)
    main.pod.unsupported(
        "", fmt::format("the Service {} leads to several workloads, and a name of Berth's to one", quote(name)));
  if (const std::string_view type = service["spec"]["type"].text; type == "NodePort" || type == "LoadBalancer")
    main.pod.warning("",
                     fmt::format("the Service {} is reached by name only; for the world, give the deployment `routes`",
                                 quote(name)));
  for (const Value& port : service["spec"]["ports"].children()) {
    const std::int64_t number = to_integer(port["port"].text).value_or(0);
    const std::int64_t target =
        port["targetPort"] ? port_called(main.pod, std::string(port["targetPort"].text)) : number;
    const bool needs_mapping = target != number && main.pod.flag("hostNetwork");
    if (number == 0 || target == 0 || needs_mapping ||
        ports.add(number, target, std::string(port["protocol"].text)) == nullptr)
      main.pod.unsupported("", fmt::format("the port {} of the Service {} cannot be led to its targetPort",
                                           quote(port["port"].text), quote(name)));
  }
}

/// Sets the way of checking, and returns whether there is one that Berth has.
bool add_way(const Section& pod, const Section& probe, Datum::Map& check) {
  const Section http = checked(probe, "httpGet", {"httpHeaders path port scheme", "", "host"});
  const Section way = http ? http : checked(probe, "tcpSocket", {"port", "", "host"});
  if (const Datum command = checked(probe, "exec", {"command"})["command"]) {
    check["command"] = command;
    return true;
  }
  if (!way) return false;
  const std::int64_t port = port_called(pod, way.text("port"));
  if (port == 0) way.unsupported("port", "is neither a number nor the name of a container's port");
  check["port"] = std::to_string(port);
  if (!http) check["tcp"] = Datum::boolean(true);
  if (http) check["path"] = (http.text("path").starts_with('/') ? "" : "/") + http.text("path");
  if (http.text("scheme") == "HTTPS") check["https"] = Datum::boolean(true);
  Datum::Map headers;
  for (const Section& header : checked_items(http, "httpHeaders", {"name value"}))
    headers[header.text("name")] = header["value"];
  if (!headers.empty()) check["headers"] = std::move(headers);
  return port != 0;
}

}  // namespace

Datum ports_of(const Program& main, Datum::Map& deployment) {
  PortList ports;
  for (const Section& container : lasting_containers(main.pod)) add_container_ports(main.pod, container, ports);
  Datum::List aliases;
  const std::map<ObjectId, Value>& objects = main.manifests.inventory.companions();
  const std::string& project = main.workload.id.project;
  for (auto next = objects.lower_bound({project, "Service", ""});
       next != objects.end() && next->first.project == project; ++next) {
    const auto& [id, service] = *next;
    if (!leads_to(service, main.workload)) continue;
    add_service(main, id.name, service, ports);
    if (id.name != main.workload.spec.name) aliases.emplace_back(made_dns_safe(id.name));
  }
  if (!aliases.empty() && ports.list()) deployment["aliases"] = std::move(aliases);
  return ports.list();
}

void add_probes(Program& program) {
  constexpr std::int64_t kUsualPeriod = 10;
  constexpr std::int64_t kUsualFailures = 3;
  const auto seconds_allowed_by = [&](const Section& probe) {
    return probe.whole("initialDelaySeconds").value_or(0) +
           probe.whole("periodSeconds").value_or(kUsualPeriod) *
               probe.whole("failureThreshold").value_or(kUsualFailures);
  };
  const Section startup = checked(program.container, "startupProbe", kProbeFates);
  Datum::List checks;
  for (const std::string_view key : kProbes) {
    const Section probe = checked(program.container, key, kProbeFates);
    Datum::Map check;
    if (!add_way(program.pod, probe, check)) continue;
    const std::int64_t to_start = std::max<std::int64_t>(
        HealthCheck().start_period / 1s, seconds_allowed_by(probe) + (startup ? seconds_allowed_by(startup) : 0));
    check.insert({{"interval", probe["periodSeconds"]},
                  {"timeout", std::to_string(probe.whole("timeoutSeconds").value_or(1))},
                  {"retries", probe["failureThreshold"]},
                  {"start_period", std::to_string(to_start)}});
    if (key == "readinessProbe")
      probe.warning("", "a pod that goes on failing it is restarted, as for a livenessProbe");
    checks.push_back(Datum(std::move(check)).at(probe.offset()));
  }
  if (startup && checks.empty()) startup.ignored("");
  if (!checks.empty()) program.keys["healthcheck"] = std::move(checks);
}

}  // namespace berth::kubernetes
