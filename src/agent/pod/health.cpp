#include "agent/pod/health.h"

#include "agent/clock.h"
#include "agent/pod/check_address.h"
#include "model/published_address.h"
#include "model/text.h"
#include "net/http_client.h"
#include "net/interfaces.h"
#include "net/listeners.h"
#include "net/probe.h"

namespace berth::agent {

HealthMonitor::HealthMonitor(net::Loop& loop, PodDriver& driver, const lifecycle::PodRecord& pod,
                             std::optional<HealthCheck> check, Target target, OnVerdict on_verdict)
    : loop_(loop),
      driver_(driver),
      check_(std::move(check)),
      target_(std::move(target)),
      on_verdict_(std::move(on_verdict)),
      judge_(pod, check_, now()),
      timer_(loop) {
  follow(judge_.begin());
}

void HealthMonitor::follow(const lifecycle::HealthJudge::Step& step) {
  using Verdict = lifecycle::HealthJudge::Verdict;
  probing_.reset();
  timer_.cancel();
  if (step.probe) return probe();
  if (step.wait) timer_.set(*step.wait, [this] { follow(judge_.on_timer()); });
  if (step.verdict != Verdict::None) on_verdict_(step);
}

void HealthMonitor::probe() {
  if (!check_->command.empty()) return probe_command();
  if (target_.port == 0) return on_result(tl::unexpected<std::string>("the pod has no port"));
  if (host_.empty()) host_ = find_host();
  const net::Address address{host_, static_cast<std::uint16_t>(target_.port), check_->https, {.any_server = true}};
  if (!check_->tcp) return probe_http(address);
  probing_ = net::probe(loop_, address, check_->timeout, [this](const ProbeResult& result) { on_port_result(result); });
}

std::string HealthMonitor::find_host() const {
  if (target_.published_on == "::") return "::1";
  if (is_one_interface(target_.published_on)) return target_.published_on;
  if (target_.container_listeners) return kLoopbackHost;
  const auto listeners = net::listeners_on(target_.port);
  return listeners ? host_to_check(*listeners, target_.node_address, net::local_addresses()) : kLoopbackHost;
}

void HealthMonitor::probe_command() {
  Launch launch = target_.launch;
  launch.command = launch.check;
  const std::string& written = check_->command.front();
  if (launch.container) {
    launch.container->time_limit = check_->timeout;
    launch.container->written_program = written != launch.command.front() ? written : "";
  }
  auto running = driver_.execute(launch, [this](const Ending& ending) {
    if (ending.outcome == Outcome::Lost) return follow(judge_.on_inconclusive());
    on_result(ending.outcome == Outcome::Succeeded ? ProbeResult() : tl::unexpected(ending.reason));
  });
  if (!running) return on_result(tl::unexpected(running.error().message));
  probing_ = std::move(*running);
  if (launch.container) return;
  timer_.set(check_->timeout, [this] { on_result(tl::unexpected<std::string>("it took too long")); });
}

void HealthMonitor::probe_http(const net::Address& address) {
  const auto done = [this](const net::Outcome<int>& status) {
    if (!status) return on_port_result(tl::unexpected(status.error()));
    on_result(*status >= 200 && *status < 400 ? ProbeResult() : tl::unexpected(fmt::format("HTTP status {}", *status)));
  };
  net::Request request{.literal_target = check_->path};
  if (!check_->method.empty()) request.method = check_->method;
  for (const auto& [name, value] : check_->headers) request.headers[lower(name)] = value;
  probing_ = net::fetch_status(loop_, address, request, check_->timeout, done);
}

void HealthMonitor::on_port_result(const ProbeResult& result) {
  const auto listeners = target_.container_listeners ? target_.container_listeners() : std::nullopt;
  if (listeners && only_on_loopback(*listeners)) {
    const std::string cause = fmt::format(
        "it listens only on {} inside its container, which its host port cannot reach; have it listen on 0.0.0.0",
        listeners->front());
    return on_result(tl::unexpected(cause));
  }
  on_result(listeners && listeners->empty() ? tl::unexpected<std::string>("nothing listens on its port") : result);
}

void HealthMonitor::on_result(const ProbeResult& result) {
  if (!result) host_.clear();
  follow(result ? judge_.on_passed() : judge_.on_failed(result.error(), driver_.available(), now()));
}

}  // namespace berth::agent
