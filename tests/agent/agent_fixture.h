#pragma once

#include <gtest/gtest.h>
#include <spdlog/spdlog.h>

#include <csignal>
#include <optional>

#include "../net/run_until.h"
#include "agent/agent.h"
#include "formats/codec/codec.h"
#include "model/protocol.h"
#include "model/text.h"
#include "net/http_server.h"
#include "os/directories.h"
#include "os/whole_file.h"

namespace berth::agent {

inline bool is_alive(pid_t pid) {
  const auto stat = read_file(fmt::format("/proc/{}/stat", pid));
  return stat && stat->find(") Z ") == std::string::npos;
}

/// A real agent, with real processes, and a server that says only what a test tells it to.
class AgentTest : public testing::Test {
 protected:
  void SetUp() override {
    spdlog::set_level(spdlog::level::err);
    std::string pattern = fs::temp_directory_path() / "berth-agent-XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    dir = fs::canonical(pattern);
    server = net::HttpServer::listen(
                 loop, {.address = {"127.0.0.1", 0}, .on_request = [this](const auto& exchange) { accept(*exchange); }})
                 .value();
    servers = {server->address()};
  }

  void TearDown() override {
    if (!entries_of(dir / "pods").empty()) {
      denial.reset();
      start_agent();
      assign({});
      EXPECT_TRUE(until([&] { return entries_of(dir / "pods").empty(); }));
    }
    agent.reset();
    fs::remove_all(dir);
    spdlog::set_level(spdlog::level::info);
  }

  Result<std::unique_ptr<Agent>> make_agent() {
    Machine machine = detect_machine(dir);
    machine.name = "n1";
    machine.capacity.cpu.value += 1;  // A budget, so that other programs do not show as use.
    return Agent::start(loop, {servers, "secret", dir, machine, [this](const Result<>& result) { done = result; }});
  }

  /// In place of the one before, if any. Waits for its hello.
  void start_agent() {
    agent.reset();
    socket.reset();
    hello.reset();
    agent = make_agent().value();
    ASSERT_TRUE(until([&] { return hello.has_value(); }));
  }

  void send(const FromServer& message) { socket->send(encode(message)); }

  /// Waits for the answer.
  void assign(std::vector<PodOrder> run, std::vector<PodId> stopping = {}, std::vector<VolumeId> delete_volumes = {}) {
    send({Assignment{"c1", ++revision, 100ms, std::move(run), std::move(stopping), std::move(delete_volumes)}});
    ASSERT_TRUE(until([&] { return report.revision == revision; }));
  }

  static PodOrder order(PodId id, const std::string& script, const std::function<void(PodTemplate&)>& adjust = {}) {
    PodTemplate pod{.command = {"/bin/sh", "-c", script}, .stop_grace = 300ms};
    if (adjust) adjust(pod);
    return {.id = id,
            .name = fmt::format("web-{}", id),
            .deployment = "shop/web",
            .replica = 2,
            .pod = std::make_shared<PodTemplate>(pod),
            .volume = pod.binds() ? VolumeId{7} : 0};
  }

  /// `Stopped` where the pod is not in the last report.
  [[nodiscard]] PodStatus status(PodId id) const {
    const auto found = std::ranges::find(report.pods, id, &PodStatus::id);
    return found == report.pods.end() ? PodStatus{.state = PodState::Stopped} : *found;
  }

  [[nodiscard]] bool until(const std::function<bool()>& condition) { return net::run_until(loop, condition); }
  [[nodiscard]] bool reaches(PodId id, PodState state) {
    return until([&] { return status(id).state == state; });
  }
  void pause(Duration span) { net::run_for(loop, span); }

  [[nodiscard]] fs::path pod_dir(PodId id) const { return dir / "pods" / fmt::format("web-{}", id); }

  /// Waits for a file in the pod's directory to hold a whole line.
  std::string text_in(PodId id, const std::string& file) {
    std::string text;
    EXPECT_TRUE(until([&] { return (text = read_file(pod_dir(id) / file).value_or("")).ends_with('\n'); })) << file;
    return std::string(trim(text));
  }
  /// Throws where there is none, so that no test signals pid 0.
  pid_t pid_in(PodId id, const std::string& file = "pid") { return std::stoi(text_in(id, file)); }

  net::Loop loop;
  fs::path dir;
  std::unique_ptr<net::HttpServer> server;
  std::vector<net::Address> servers;
  /// The answer to give in place of an upgrade.
  std::optional<net::Response> denial;
  int attempts = 0;
  std::shared_ptr<net::WebSocket> socket;
  std::optional<Hello> hello;
  Report report;
  std::optional<Heartbeat> heartbeat;
  std::uint64_t revision = 0;
  std::unique_ptr<Agent> agent;
  std::optional<Result<>> done;

 private:
  void accept(net::Exchange& exchange) {
    ++attempts;
    EXPECT_EQ(net::target_of(exchange.request()), kAgentPath);
    EXPECT_EQ(exchange.request().headers.at("authorization"), "Bearer secret");
    if (denial) return exchange.respond(*denial);
    socket =
        exchange.upgrade({.on_message = [this](const std::string& text) { hear(decode<FromAgent>(text).value()); }});
  }

  void hear(const FromAgent& message) {
    if (message.hello) {
      hello = message.hello;
      report = hello->report;
    } else if (message.report) {
      EXPECT_EQ(message.report->sequence, report.sequence + 1);
      report = *message.report;
    } else {
      heartbeat = message.heartbeat;
      EXPECT_EQ(heartbeat->sequence, report.sequence);
    }
  }
};

}  // namespace berth::agent
