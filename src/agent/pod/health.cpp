#include "agent/pod/health.h"

#include "agent/clock.h"
#include "model/restart.h"
#include "net/http_client.h"
#include "net/probe.h"

namespace berth::agent {
namespace {

constexpr Duration kFirstProbe = 100ms;
/// Until the first pass, so that a move does not wait a whole interval for a pod that is ready.
constexpr Duration kEagerInterval = 1s;

}  // namespace

HealthMonitor::HealthMonitor(net::Loop& loop, PodDriver& driver, Subject subject, Handlers handlers)
    : loop_(loop), driver_(driver), subject_(std::move(subject)), handlers_(std::move(handlers)), timer_(loop) {
  if (subject_.check) {
    timer_.set(kFirstProbe, [this] { probe(); });
  } else if (!subject_.passed) {
    timer_.set(kHealthyAfter, handlers_.on_healthy);
  }
}

void HealthMonitor::probe() {
  const HealthCheck& check = *subject_.check;
  if (!check.command.empty()) return probe_command();
  if (subject_.port == 0) return judge(tl::unexpected<std::string>("the pod has no port"));
  const net::Address address{"127.0.0.1", static_cast<std::uint16_t>(subject_.port)};
  if (!check.tcp) return probe_http(address);
  probing_ = net::probe(loop_, address, check.timeout, [this](const Verdict& verdict) {
    judge(!verdict || subject_.may_listen() ? verdict : tl::unexpected<std::string>("nothing listens on its port"));
  });
}

void HealthMonitor::probe_command() {
  Launch launch = subject_.launch;
  launch.command = launch.check;
  if (launch.container) launch.container->time_limit = subject_.check->timeout;
  auto running = driver_.execute(launch, [this](const Ending& ending) {
    if (ending.outcome == Outcome::Lost) return probe_later();
    judge(ending.outcome == Outcome::Succeeded ? Verdict() : tl::unexpected(ending.reason));
  });
  if (!running) return judge(tl::unexpected(running.error().message));
  probing_ = std::move(*running);
  if (launch.container) return;
  timer_.set(subject_.check->timeout, [this] { judge(tl::unexpected<std::string>("it took too long")); });
}

void HealthMonitor::probe_http(const net::Address& address) {
  const auto request = net::request_for(subject_.check->path);
  if (!request) return judge(tl::unexpected(request.error()));
  probing_ =
      net::fetch_status(loop_, address, *request, subject_.check->timeout, [this](const net::Outcome<int>& status) {
        if (!status) return judge(tl::unexpected(status.error()));
        judge(*status >= 200 && *status < 400 ? Verdict() : tl::unexpected(fmt::format("HTTP status {}", *status)));
      });
}

void HealthMonitor::probe_later() {
  const Duration interval = subject_.check->interval;
  probing_.reset();
  timer_.set(subject_.passed ? interval : std::min(interval, kEagerInterval), [this] { probe(); });
}

void HealthMonitor::judge(const Verdict& verdict) {
  if (!verdict && !driver_.available()) {
    failures_ = 0;
    return probe_later();
  }
  const HealthCheck& check = *subject_.check;
  probing_.reset();
  const bool counts = subject_.passed || now() - subject_.started_at >= check.start_period;
  failures_ = verdict || !counts ? 0 : failures_ + 1;
  if (failures_ >= std::max(check.retries, 1)) {
    timer_.cancel();
    return std::exchange(handlers_.on_unhealthy, nullptr)("failed its health check: " + verdict.error());
  }
  const bool first_pass = verdict && !std::exchange(subject_.passed, true);
  probe_later();
  if (first_pass) std::exchange(handlers_.on_healthy, nullptr)();
}

}  // namespace berth::agent
