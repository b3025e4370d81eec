#include "cli/options/engine_options.h"

#include <pwd.h>
#include <spdlog/spdlog.h>
#include <sys/un.h>
#include <unistd.h>

#include "cli/environment.h"
#include "model/quantity.h"
#include "model/text.h"

namespace berth::cli {
namespace {

namespace fs = std::filesystem;

Result<std::string> parse_socket(const std::string& text) {
  constexpr std::string_view kScheme = "unix://";
  if (text == "none") return "";
  if (!text.starts_with(kScheme) || text == kScheme)
    return invalid("{} is not a Unix socket; write unix://PATH, or none", quote(text));
  std::string path = text.substr(kScheme.size());
  if (path.size() >= sizeof(sockaddr_un::sun_path)) return invalid("{} is too long for a socket's path", quote(path));
  return path;
}

std::string usual_socket() {
  std::vector<std::string> sockets{"/var/run/docker.sock"};
  if (const std::string runtime = environment("XDG_RUNTIME_DIR"); !runtime.empty()) {
    sockets.push_back(runtime + "/docker.sock");
    sockets.push_back(runtime + "/podman/podman.sock");
  }
  sockets.emplace_back("/run/podman/podman.sock");
  for (const std::string& socket : sockets) {
    if (std::error_code ignored; fs::exists(socket, ignored)) return socket;
  }
  return sockets.front();
}

std::string default_socket() {
  const std::string host = environment("DOCKER_HOST");
  if (host.empty()) return usual_socket();
  const Result<std::string> socket = parse_socket(host);
  if (!socket) spdlog::warn("this node runs no containers: DOCKER_HOST: {}", socket.error().message);
  return socket.value_or("");
}

/// A system service has no HOME.
fs::path home_directory() {
  if (const std::string home = environment("HOME"); !home.empty()) return home;
  const passwd* user = getpwuid(geteuid());
  return user != nullptr ? user->pw_dir : "/";
}

fs::path docker_config() {
  const std::string given = environment("DOCKER_CONFIG");
  return given.empty() ? home_directory() / ".docker" : fs::path(given);
}

}  // namespace

std::vector<Parameter> engine_parameters() {
  return {{"--docker-host", "unix://PATH", "Docker's or Podman's socket, or none; else DOCKER_HOST, else a usual one"},
          {"--container-network", "MODE", "The network of containers, such as host (default: the engine's)"},
          {"--container-cgroup", "PARENT", "The cgroup under which containers run (default: the engine's)"},
          {"--image-disk-limit", "PERCENT",
           "Remove unused images that Berth pulled while their disk is fuller (default 85)"}};
}

Result<EngineOptions> chosen_engine(const Arguments& arguments) {
  EngineOptions options{.socket = arguments.has("--docker-host") ? "" : default_socket(),
                        .network = arguments.get("--container-network"),
                        .docker_config = docker_config(),
                        .cgroup_parent = arguments.get("--container-cgroup"),
                        .home = home_directory()};
  const auto parse_percent = [](const std::string& text) { return parse_whole(text, 0, 100); };
  return arguments.read("--docker-host", options.socket, parse_socket)
      .and_then([&] { return arguments.read("--image-disk-limit", options.image_disk_limit, parse_percent); })
      .map([&] { return options; });
}

}  // namespace berth::cli
