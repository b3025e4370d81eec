#include "agent/pod/health.h"

#include "agent/clock.h"
#include "net/http_client.h"
#include "net/probe.h"

namespace berth::agent {

HealthMonitor::HealthMonitor(net::Loop& loop, PodDriver& driver, const lifecycle::PodRecord& pod, Target target,
                             Handlers handlers)
    : loop_(loop),
      driver_(driver),
      check_(pod.order.pod->healthcheck),
      target_(std::move(target)),
      handlers_(std::move(handlers)),
      judge_(pod, now()),
      timer_(loop) {
  follow(judge_.begin());
}

void HealthMonitor::follow(const lifecycle::HealthJudge::Step& step) {
  using Verdict = lifecycle::HealthJudge::Verdict;
  probing_.reset();
  timer_.cancel();
  if (step.probe) return probe();
  if (step.wait) timer_.set(*step.wait, [this] { follow(judge_.on_timer()); });
  if (step.verdict == Verdict::Healthy) return std::exchange(handlers_.on_healthy, nullptr)();
  if (step.verdict == Verdict::Unhealthy) std::exchange(handlers_.on_unhealthy, nullptr)(step.reason);
}

void HealthMonitor::probe() {
  if (!check_->command.empty()) return probe_command();
  if (target_.port == 0) return on_result(tl::unexpected<std::string>("the pod has no port"));
  const net::Address address{"127.0.0.1", static_cast<std::uint16_t>(target_.port)};
  if (!check_->tcp) return probe_http(address);
  probing_ = net::probe(loop_, address, check_->timeout, [this](const ProbeResult& result) {
    on_result(!result || target_.may_listen() ? result : tl::unexpected<std::string>("nothing listens on its port"));
  });
}

void HealthMonitor::probe_command() {
  Launch launch = target_.launch;
  launch.command = launch.check;
  if (launch.container) launch.container->time_limit = check_->timeout;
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
  const auto request = net::request_for(check_->path);
  if (!request) return on_result(tl::unexpected(request.error()));
  probing_ = net::fetch_status(loop_, address, *request, check_->timeout, [this](const net::Outcome<int>& status) {
    if (!status) return on_result(tl::unexpected(status.error()));
    on_result(*status >= 200 && *status < 400 ? ProbeResult() : tl::unexpected(fmt::format("HTTP status {}", *status)));
  });
}

void HealthMonitor::on_result(const ProbeResult& result) {
  follow(result ? judge_.on_passed() : judge_.on_failed(result.error(), driver_.available(), now()));
}

}  // namespace berth::agent
