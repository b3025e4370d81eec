#pragma once

#include <arpa/inet.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "os/argv.h"
#include "os/descriptor.h"
#include "store/etcd/election.h"

namespace berth {

/// A real etcd of one member, on loopback.
class EtcdProcess {
 public:
  explicit EtcdProcess(const std::filesystem::path& directory) {
    const std::uint16_t port = reserve_port();
    const std::string client = fmt::format("http://127.0.0.1:{}", port);
    const std::string peer = fmt::format("http://127.0.0.1:{}", reserve_port());
    settings_.members = {{"127.0.0.1", port}};
    const std::vector<std::string> words{"etcd",
                                         "--data-dir",
                                         directory / "etcd",
                                         "--heartbeat-interval=20",
                                         "--election-timeout=200",
                                         "--listen-client-urls=" + client,
                                         "--advertise-client-urls=" + client,
                                         "--listen-peer-urls=" + peer,
                                         "--initial-advertise-peer-urls=" + peer,
                                         "--initial-cluster=default=" + peer};
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    if (posix_spawnp(&process_, "etcd", &files, nullptr, pointers_to(words).data(), nullptr) != 0) process_ = 0;
    posix_spawn_file_actions_destroy(&files);
  }
  ~EtcdProcess() {
    if (process_ != 0 && kill(process_, SIGKILL) == 0) waitpid(process_, nullptr, 0);
  }
  EtcdProcess(const EtcdProcess&) = delete;
  EtcdProcess& operator=(const EtcdProcess&) = delete;

  [[nodiscard]] bool started() const { return process_ != 0; }
  [[nodiscard]] const etcd::Settings& settings() const { return settings_; }

  /// Ends the term before, and waits for a new one.
  std::shared_ptr<etcd::Term> next_term() {
    election_.emplace(settings_, "test", [] {});
    const auto deadline = std::chrono::steady_clock::now() + 30s;
    while (!election_->state().term && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(10ms);
    return election_->state().term;
  }

 private:
  /// Bound and not listening, which keeps it from other tests.
  std::uint16_t reserve_port() {
    const int reservation = reservations_.emplace_back(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)).get();
    const int reuse = 1;
    setsockopt(reservation, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse);
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    std::ignore = bind(reservation, reinterpret_cast<sockaddr*>(&address), size);
    getsockname(reservation, reinterpret_cast<sockaddr*>(&address), &size);
    return ntohs(address.sin_port);
  }

  std::vector<Descriptor> reservations_;
  etcd::Settings settings_;
  pid_t process_ = 0;
  std::optional<etcd::Election> election_;
};

}  // namespace berth
