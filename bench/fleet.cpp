// Agents that run nothing, one for each node of a file, connected to a real server on loopback.
//
//   BERTH_TOKEN=JOIN_TOKEN fleet [https://]127.0.0.1:PORT NODES SECONDS
//
// It ends after SECONDS, or when standard input closes. Each line of input is a command, and is answered with a line of
// JSON that counts the agents that are not silenced and what they hold:
//
//   status       does nothing else
//   silence N    N more nodes send a last heartbeat, all together, and then nothing
//   reconnect    every node drops its connection and half a second later all dial again

#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <random>

#include "formats/codec/codec.h"
#include "formats/spec/read_nodes.h"
#include "model/find_in.h"
#include "model/text.h"
#include "model/token.h"
#include "net/web_socket.h"

namespace berth {
namespace {

constexpr std::size_t kMostAgents = 20'000;
constexpr std::int64_t kMostSeconds = 3600;
constexpr rlim_t kSpareFiles = 32;
/// The back-off and the steps of `used` are those of src/agent.
constexpr Duration kShortestPause = 100ms;
constexpr Duration kLongestPause = 2s;
constexpr std::int64_t kCpuStep = 100;
constexpr std::int64_t kMemoryStep = 32 << 20;
constexpr int kBeatsPerUseChange = 6;
constexpr Duration kTimeToHealthy = 1s;
constexpr Duration kTimeToHangUp = 500ms;

/// What the agents share.
struct SharedState {
  net::Loop loop;
  net::Address server;
  std::string token;
  std::minstd_rand random;
  /// Connections that were lost or refused, and the last cause.
  std::size_t failures = 0;
  std::string failure;

  std::int64_t between(std::int64_t low, std::int64_t high) { return std::uniform_int_distribution(low, high)(random); }
};

/// The agent's side of the protocol, with pods that start at once and never fail. It has no NodeLifecycle, so that the
/// load generator takes as little as possible of the machine that it shares with the server.
class HollowAgent {
 public:
  HollowAgent(SharedState& shared, Machine machine)
      : shared_(shared),
        machine_(std::move(machine)),
        heartbeat_timer_(shared.loop),
        healthy_timer_(shared.loop),
        retry_timer_(shared.loop) {}

  void connect() {
    hang_up();
    const std::string id = "fleet-" + machine_.name;
    const net::Request request{
        .path = split(kAgentPath, '/'),
        .headers = {{"authorization", "Bearer " + shared_.token}, {std::string(kAgentIdHeader), id}}};
    socket_ = net::connect_web_socket(shared_.loop, shared_.server, request,
                                      {.on_message = [this](const std::string& text) { receive(text); },
                                       .on_close = [this](const std::string& cause) { retry(cause); }},
                                      [this](const net::Response& response) { retry(response.body); });
    std::vector<PodId> held(report_.pods.size());
    std::ranges::transform(report_.pods, held.begin(), &PodStatus::id);
    send({.hello = Hello{.agent = id,
                         .cluster = cluster_,
                         .machine = machine_,
                         .report = report_,
                         .templates = held,
                         .instance = id,
                         .takes_kept = true}});
  }

  void silence() {
    beat({});
    if (socket_) socket_->close();
    hang_up();
    healthy_timer_.cancel();
  }

  /// It has had an assignment on this connection.
  [[nodiscard]] bool connected() const { return interval_ > 0ms; }
  [[nodiscard]] const std::vector<PodStatus>& pods() const { return report_.pods; }

  void hang_up() {
    socket_.reset();
    heartbeat_timer_.cancel();
    retry_timer_.cancel();
    interval_ = {};
    report_.sequence = report_.revision = 0;
  }

 private:
  void retry(const std::string& cause) {
    ++shared_.failures;
    shared_.failure = cause;
    hang_up();
    const Duration pause(shared_.between(std::max(kShortestPause, pause_ / 2).count(), pause_.count()));
    retry_timer_.set(pause, [this] { connect(); });
    pause_ = std::min(2 * pause_, kLongestPause);
  }

  void receive(const std::string& text) {
    const Result<FromServer> message = decode<FromServer>(text);
    if (!message) return retry(message.error().message);
    if (!message->refused.empty()) return retry(message->refused);
    if (message->assignment) follow(*message->assignment);
  }

  void follow(const Assignment& assignment) {
    if (assignment.revision < report_.revision) return report();
    pause_ = kShortestPause;
    cluster_ = assignment.cluster;
    report_.revision = assignment.revision;
    run_pods(assignment);
    report();
    // Real agents did not all start together, so the second beat comes at a time of its own.
    if (std::exchange(interval_, assignment.heartbeat) != assignment.heartbeat && connected())
      beat(Duration(shared_.between(1, interval_.count())));
  }

  void run_pods(const Assignment& assignment) {
    std::vector<PodStatus> pods;
    pods.reserve(assignment.run.size() + assignment.kept.size());
    std::ranges::copy_if(report_.pods, std::back_inserter(pods),
                         [&](const PodStatus& pod) { return std::ranges::binary_search(assignment.kept, pod.id); });
    for (const PodOrder& order : assignment.run) {
      const auto held = std::ranges::lower_bound(report_.pods, order.id, {}, &PodStatus::id);
      const bool healthy = held != report_.pods.end() && held->id == order.id && held->healthy;
      pods.push_back({.id = order.id, .state = PodState::Running, .healthy = healthy});
      if (order.pod && !order.pod->ports.empty()) ports_[order.deployment] = order.pod->ports;
      const std::vector<Port>* ports = find_in(ports_, order.deployment);
      for (const Port& port : ports != nullptr ? *ports : std::vector<Port>())
        pods.back().ports[port.port] = 20000 + static_cast<int>(order.id % 10000);
    }
    std::ranges::sort(pods, {}, &PodStatus::id);
    report_.pods = std::move(pods);
    if (std::ranges::all_of(report_.pods, &PodStatus::healthy)) return;
    healthy_timer_.set(kTimeToHealthy, [this] {
      for (PodStatus& pod : report_.pods) pod.healthy = true;
      report();
    });
  }

  void report() {
    ++report_.sequence;
    send({.report = report_});
  }

  void beat(Duration until_next) {
    heartbeat_timer_.set(until_next, [this] { beat(interval_); });
    if (shared_.between(1, kBeatsPerUseChange) == 1) use_is_high_ = !use_is_high_;
    const std::int64_t steps = use_is_high_ ? 2 : 1;
    const Resources used{.cpu = {steps * kCpuStep}, .memory = {steps * kMemoryStep}};
    send({.heartbeat = Heartbeat{.sequence = report_.sequence, .used = used}});
  }

  void send(const FromAgent& message) {
    if (socket_) socket_->send(encode(message));
  }

  SharedState& shared_;
  Machine machine_;
  std::string cluster_;
  /// The last report that was sent, with its pods in order of id.
  Report report_;
  /// By deployment, since a template is sent only once.
  std::map<std::string, std::vector<Port>> ports_;
  Duration interval_{};
  Duration pause_ = kShortestPause;
  bool use_is_high_ = false;
  std::shared_ptr<net::WebSocket> socket_;
  net::Timer heartbeat_timer_;
  net::Timer healthy_timer_;
  net::Timer retry_timer_;
};

/// The agents, and the commands on standard input.
class Console {
 public:
  Console(SharedState& shared, std::vector<NodeSpec> nodes) : shared_(shared) {
    for (NodeSpec& node : nodes) agents_.emplace_back(shared, std::move(node.machine));
    dial_from(0);
    listen();
  }

 private:
  /// Real agents each have a processor for their side of TLS. These share one, so they dial a few in each turn of the
  /// loop, or none would answer the server until all had made their keys.
  void dial_from(std::size_t next) {
    constexpr std::size_t kTlsDialsInATurn = 32;
    const std::size_t end = shared_.server.tls ? std::min(next + kTlsDialsInATurn, agents_.size()) : agents_.size();
    for (; next < end; ++next) agents_[next].connect();
    if (end < agents_.size()) redial_.set({}, [this, end] { dial_from(end); });
  }

  void listen() {
    watch_.reset();
    watch_.emplace(shared_.loop, STDIN_FILENO, [this] { shared_.loop.post([this] { read_input(); }); });
  }

  void read_input() {
    std::array<char, 256> bytes{};
    const ssize_t count = read(STDIN_FILENO, bytes.data(), bytes.size());
    if (count <= 0) return shared_.loop.stop();
    for (const char byte : std::string_view(bytes.data(), count)) {
      if (byte == '\n') {
        fmt::print("{}\n", execute(std::exchange(line_, {})) ? status() : R"({"error": "unknown command"})");
      } else {
        line_ += byte;
      }
    }
    std::ignore = std::fflush(stdout);
    listen();
  }

  bool execute(std::string_view command) {
    constexpr std::string_view kSilence = "silence ";
    if (command == "reconnect") {
      for (HollowAgent& agent : agents_) agent.hang_up();
      // By then the old connections are closed, so that the limit on open files need not hold both.
      redial_.set(kTimeToHangUp, [this] { dial_from(0); });
      return true;
    }
    if (!command.starts_with(kSilence)) return command == "status";
    const std::int64_t count = to_integer(command.substr(kSilence.size())).value_or(-1);
    if (count < 0 || count > std::ssize(agents_)) return false;
    for (std::int64_t i = 0; i < count; ++i) {
      agents_.back().silence();
      agents_.pop_back();
    }
    return true;
  }

  [[nodiscard]] std::string status() {
    std::size_t pods = 0;
    std::size_t healthy = 0;
    for (const HollowAgent& agent : agents_) {
      pods += agent.pods().size();
      healthy += std::ranges::count_if(agent.pods(), &PodStatus::healthy);
    }
    if (!shared_.failure.empty())
      fmt::print(stderr, "fleet: lost a connection: {}\n", std::exchange(shared_.failure, {}));
    return fmt::format(R"({{"nodes": {}, "connected": {}, "pods": {}, "healthy": {}, "failures": {}}})", agents_.size(),
                       std::ranges::count_if(agents_, &HollowAgent::connected), pods, healthy, shared_.failures);
  }

  SharedState& shared_;
  std::deque<HollowAgent> agents_;
  std::string line_;
  std::optional<net::Watch> watch_;
  net::Timer redial_{shared_.loop};
};

Result<> allow_connections(std::size_t count) {
  if (count > kMostAgents) return invalid("{} nodes are more than the {} that it holds", count, kMostAgents);
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  if (files.rlim_max >= count + kSpareFiles && setrlimit(RLIMIT_NOFILE, &files) == 0) return {};
  return invalid("{} nodes need {} open files, and the hard limit is {}; raise it (ulimit -Hn)", count,
                 count + kSpareFiles, files.rlim_max);
}

Result<> run(std::string_view address, const std::string& nodes_file, std::string_view lifetime) {
  auto server = net::Address::parse(address, 0);
  if (!server || !server->is_loopback() || server->port == 0)
    return invalid("{} is not a loopback address with a port", address);
  const std::int64_t most = to_integer(lifetime).value_or(0);
  if (most < 1 || most > kMostSeconds) return invalid("SECONDS must be from 1 to {}", kMostSeconds);
  const char* token = std::getenv("BERTH_TOKEN");
  if (token == nullptr) return invalid("BERTH_TOKEN must hold the server's join token");
  server->trust.fingerprint = fingerprint_in(token);
  NodeReader nodes;
  auto ready =
      Source::read(nodes_file).and_then([&](Source source) { return nodes.add(std::move(source)); }).and_then([&] {
        return allow_connections(nodes.nodes().size());
      });
  if (!ready) return ready;

  SharedState shared{.server = *server, .token = token};
  Console console(shared, std::move(nodes.nodes()));
  net::Timer end(shared.loop);
  end.set(std::chrono::seconds(most), [&] { shared.loop.stop(); });
  shared.loop.run();
  return {};
}

}  // namespace
}  // namespace berth

// The linker sends each `connect` here. Real agents are on machines of their own. From one address, Linux searches for
// longer and longer once half of its ports are taken: for seconds in all, in which the first connections time out.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming, cert-dcl37-c, cert-dcl51-cpp)
extern "C" int __real_connect(int socket, const sockaddr* address, socklen_t size);
extern "C" int __wrap_connect(int socket, const sockaddr* address, socklen_t size) {
  constexpr std::uint32_t kAddresses = 250;
  static std::uint32_t dialled = 0;
  const int on = 1;
  const sockaddr_in own{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK + dialled++ % kAddresses)}};
  setsockopt(socket, IPPROTO_IP, IP_BIND_ADDRESS_NO_PORT, &on, sizeof on);
  std::ignore = bind(socket, reinterpret_cast<const sockaddr*>(&own), sizeof own);
  return __real_connect(socket, address, size);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming, cert-dcl37-c, cert-dcl51-cpp)

int main(int argc, char** argv) {
  const berth::Result<> result =
      argc == 4 ? berth::run(argv[1], argv[2], argv[3]) : berth::invalid("usage: fleet 127.0.0.1:PORT NODES SECONDS");
  if (!result) fmt::print(stderr, "fleet: {}\n", result.error().message);
  return result ? 0 : 1;
}
