#include "agent/names/node_names.h"

#include <netinet/in.h>
#include <sched.h>
#include <spdlog/spdlog.h>
#include <sys/wait.h>

#include "agent/records.h"
#include "formats/keys/parse_names.h"
#include "net/interfaces.h"

namespace berth::agent {
namespace {

/// The changes of this long are stored together.
constexpr Duration kSaveDelay = 200ms;

bool may_have_own_mounts() {
  const pid_t child = fork();
  if (child == 0) _exit(unshare(CLONE_NEWNS));
  int status = -1;
  return child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && status == 0;
}

}  // namespace

Result<> NodeNames::check_usable() {
  if (geteuid() != 0) return invalid("that needs root");
  return may_have_own_mounts() ? NftTable::check_usable() : invalid("this agent may not make a mount namespace");
}

NodeNames::NodeNames(net::Loop& loop, fs::path file, std::string table, std::function<void()> on_change)
    : file_(std::move(file)), forwarding_(loop, std::move(table), std::move(on_change)), save_timer_(loop) {
  if (Result<NamesUpdate> stored = load<NamesUpdate>(file_)) take(std::move(*stored));
}

NodeNames::~NodeNames() {
  if (save_due_) save();
}

bool NodeNames::take(NamesUpdate update) {
  bool names_changed = update.whole || update.uses;
  if (update.whole) services_.clear();
  if (update.uses) uses_ = std::move(*update.uses);
  range_ = update.range;
  for (NamedService& service : update.services) {
    const NamedService& before = services_[service.key];
    names_changed = names_changed || before.address != service.address || before.aliases != service.aliases;
    if (service.address == 0) {
      services_.erase(service.key);
    } else {
      services_[service.key] = std::move(service);
    }
  }
  if (!std::exchange(save_due_, true)) save_timer_.set(kSaveDelay, [this] { save(); });
  forward();
  return names_changed;
}

void NodeNames::set_local_pods(std::map<PodId, LocalPod> pods) {
  if (local_ == pods) return;
  local_ = std::move(pods);
  forward();
}

std::optional<Backend> NodeNames::backend_for(const PortTarget& target, int port) const {
  const auto local = local_->find(target.pod);
  if (local == local_->end()) return target.host != 0 ? std::optional(Backend{target.host, target.port}) : std::nullopt;
  const auto own = local->second.ports.find(port);
  if (!local->second.healthy || own == local->second.ports.end()) return std::nullopt;
  const Ipv4 host = target.host != 0 ? target.host : INADDR_LOOPBACK;
  return Backend{own->second.address != 0 ? own->second.address : host, own->second.port};
}

void NodeNames::forward() {
  if (!local_) return;
  if (services_.empty()) return forwarding_.set(std::nullopt);
  Ruleset rules{range_};
  bool has_loopback = false;
  for (const auto& [key, service] : services_) {
    for (const ServicePort& port : service.ports) {
      std::vector<Backend> backends;
      for (const PortTarget& target : port.targets) {
        if (const std::optional<Backend> backend = backend_for(target, port.port)) backends.push_back(*backend);
      }
      std::ranges::sort(backends);
      has_loopback = has_loopback || std::ranges::any_of(backends, is_loopback, &Backend::address);
      if (!backends.empty()) rules.backends[{service.address, port.port, port.protocol}] = std::move(backends);
    }
  }
  if (const std::vector<std::string> own = has_loopback ? net::local_addresses() : std::vector<std::string>();
      !own.empty())
    rules.outer_address = parse_ipv4(own.front()).value_or(0);
  forwarding_.set(std::move(rules));
}

Hosts NodeNames::hosts_for(const std::string& deployment) const {
  Hosts hosts;
  Hosts aliases;
  const auto add = [](Hosts& to, const std::string& name, const NamedService& service) {
    if (name != "localhost" && parse_plain_name(name)) to.emplace(name, spell_ipv4(service.address));
  };
  const std::string project = std::string(project_in(deployment)) + '/';
  for (auto own = services_.lower_bound(project); own != services_.end() && own->first.starts_with(project); ++own) {
    add(hosts, domain_name_of(own->first), own->second);
    add(hosts, std::string(name_in(own->first)), own->second);
    for (const std::string& alias : own->second.aliases) add(aliases, alias, own->second);
  }
  hosts.merge(aliases);  // A deployment's own name comes first.
  for (const std::string& key : uses_.contains(deployment) ? uses_.at(deployment) : std::vector<std::string>()) {
    if (const auto used = services_.find(key); used != services_.end()) add(hosts, domain_name_of(key), used->second);
  }
  return hosts;
}

void NodeNames::save() {
  save_due_ = false;
  NamesUpdate all{.whole = true, .range = range_, .uses = uses_};
  for (const auto& [key, service] : services_) all.services.push_back(service);
  if (const Result<> saved = replace_file(file_, encode(all), Survives::Crash); !saved)
    spdlog::warn("{}", saved.error().message);
}

}  // namespace berth::agent
