#include "agent/drivers/process/systemd.h"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <random>

#include "os/whole_file.h"

namespace berth::agent::systemd {
namespace {

constexpr std::string_view kScopePrefix = "berth-pods-";

}  // namespace

bool is_in_charge() { return is_there("/run/systemd/system"); }

std::vector<std::string> new_scope_command() {
  return {"systemd-run", geteuid() == 0 ? "--system" : "--user", "--scope", "--quiet", "--collect",
          fmt::format("--unit={}{:08x}", kScopePrefix, std::random_device()()), "--description=Berth's pods",
          // systemd does not stop a delegated scope when one of its processes is killed for memory.
          "--property=Delegate=yes", "--property=TasksMax=infinity",
          // A shutdown goes in reverse: first the agent, so that it restarts nothing, then the pods, then the network.
          "--property=Before=berth-agent.service berth-server.service", "--property=After=network.target", "--"};
}

std::vector<std::string> bus_variables() {
  std::vector<std::string> variables{fmt::format("XDG_RUNTIME_DIR=/run/user/{}", geteuid())};
  if (const char* bus = std::getenv("DBUS_SESSION_BUS_ADDRESS"))
    variables.push_back(fmt::format("DBUS_SESSION_BUS_ADDRESS={}", bus));
  return variables;
}

bool is_in_pods_scope(const fs::path& cgroup) {
  return std::any_of(cgroup.begin(), cgroup.end(),
                     [](const fs::path& part) { return part.native().starts_with(kScopePrefix); });
}

bool user_lingers() {
  const passwd* user = getpwuid(geteuid());
  return user != nullptr && is_there(fs::path("/var/lib/systemd/linger") / user->pw_name);
}

Result<> check_manager_lasts() {
  const bool in_session = read_file("/proc/self/cgroup").value_or("").find(":/user.slice/") != std::string::npos;
  if (geteuid() == 0 || in_session || user_lingers()) return {};
  return invalid("its user has no systemd of their own, as `loginctl enable-linger` would give");
}

}  // namespace berth::agent::systemd
