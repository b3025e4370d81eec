#include "server/state/committer.h"

#include <spdlog/spdlog.h>

#include <future>

#include "control/nodes/liveness.h"
#include "control/requests/clock.h"
#include "control/settle.h"

namespace berth {
namespace {

constexpr Duration kRetryAfter = 1s;
constexpr Duration kShortestWait = 10ms;
constexpr Duration kLongestWait = 2s;
/// If the server is busy for longer than this, the time does not count as silence of its nodes.
constexpr Duration kLongestBusyCounted = 1s;
/// With more changes than this, the commit is not delayed, which bounds the time that it takes.
constexpr std::size_t kMostChangesWaiting = 10'000;

/// So urgent work takes at most a third of the time.
constexpr Duration kTimeBetweenInterruptions = 10ms;
constexpr Duration kLongestInterruption = 5ms;
/// A smaller commit is over sooner than another thread could take it up.
constexpr std::size_t kMostWritesInline = 200;

}  // namespace

Cluster::Options Committer::for_a_server(Cluster::Options options) {
  options.stopwatch = [] { return std::chrono::steady_clock::now().time_since_epoch(); };
  options.history_limit = BoundedLog<Event>::kMostEntries;
  options.on_progress = [this] { serve_urgent_work(); };
  return options;
}

void Committer::serve_urgent_work() {
  if (std::chrono::steady_clock::now() < next_interruption_) return;
  is_interrupted_ = true;
  loop_.run_urgent(kLongestInterruption);
  is_interrupted_ = false;
  next_interruption_ = std::chrono::steady_clock::now() + kTimeBetweenInterruptions;
}

void Committer::use_store(bool is_large, const std::function<void()>& work) {
  if (!is_large && !store_->has_upkeep()) return work();
  std::future<void> done = std::async(std::launch::async, work);
  while (done.wait_for(kTimeBetweenInterruptions) != std::future_status::ready) serve_urgent_work();
  done.get();
}

Committer::Committer(net::Loop& loop, std::unique_ptr<Store> store, Stored stored, Cluster::Options options)
    : loop_(loop),
      store_(std::move(store)),
      activity_(stored),
      audit_(stored),
      cluster_(std::move(stored.cluster), for_a_server(std::move(options)), now()),
      alarm_(loop),
      later_(loop) {
  if (const auto& events = activity_.events().entries(); !events.empty())
    resume_after_downtime(cluster_, events.back().at);
}

Committer::~Committer() {
  for (const Waiter& waiter : waiters_)
    waiter(fail(ErrorCode::Unavailable, "the change was not made: this server no longer leads"));
}

Time Committer::now() const {
  return started_ + std::chrono::floor<Duration>(std::chrono::steady_clock::now() - steady_start_);
}

void Committer::follow_system_clock() {
  const auto step = std::chrono::floor<Duration>(std::chrono::system_clock::now()) - now();
  if (std::chrono::abs(step) < kLeastClockStep) return;
  follow_clock_step(cluster(), step);
  started_ += step;
}

Cluster& Committer::cluster() {
  if (!is_interrupted_) cluster_.set_time(now());
  return cluster_;
}

Cluster& Committer::committed() {
  if (cluster_.changed()) std::ignore = commit();  // A failure is reported to the waiters of those changes.
  return cluster();
}

void Committer::commit_soon(Waiter waiter) {
  if (waiter) waiters_.push_back(std::move(waiter));

  if (std::exchange(scheduled_, true)) return;
  loop_.post([this, alive = std::weak_ptr(alive_)] {
    if (!alive.expired() && scheduled_) std::ignore = commit();
  });
}

void Committer::commit_later(Waiter waiter) {
  if (waiter) waiters_.push_back(std::move(waiter));
  if (cluster_.journal_size() > kMostChangesWaiting) {
    std::ignore = commit();
  } else if (!std::exchange(due_later_, true)) {
    later_.set(std::clamp(last_took_, kShortestWait, kLongestWait), [this] { commit_soon(); });
  }
}

void Committer::set_alarm(Time when) {
  if (std::exchange(alarm_at_, when) == when) return;
  alarm_.set(std::max(Duration{}, when - now()), [this] {
    alarm_at_.reset();
    commit_later();
  });
}

Result<> Committer::commit(Batch extra) {
  follow_system_clock();
  // A request that has just been handled has kept the server busy since the cluster's clock was set for it.
  const Time busy_since = scheduled_ && !waiters_.empty() ? cluster_.now() : now();
  const Time start = now();
  scheduled_ = false;
  if (std::exchange(due_later_, false)) later_.cancel();
  // Agents' messages are ignored meanwhile, so their silence means nothing.
  if (!is_current()) forgive_silence(cluster(), Duration::max());
  settle(cluster());
  Result<> stored = store_changes(std::move(extra));
  const std::uint64_t first_event = activity_.events().next_number();
  std::set<std::string> nodes;
  std::set<std::string> services;
  if (stored) {
    const bool changed = cluster_.changed();
    Notifications notifications = cluster_.commit();
    nodes = std::move(notifications.nodes);
    services = std::move(notifications.services);
    metrics_.observe(notifications.timings);
    if (changed) activity_.append(std::move(notifications), cluster_.now());
  } else {
    cluster_.roll_back();
  }
  set_alarm(stored ? next_alarm(cluster_) : now() + kRetryAfter);
  for (const Waiter& waiter : std::exchange(waiters_, {})) waiter(stored);
  // After a failure the cluster is as it was last stored, and assignments of earlier commits may be waiting.
  if ((stored || is_current()) && listener_) listener_(nodes, services, first_event);
  use_store(false, [&] { store_->tidy(); });
  last_took_ = now() - start;
  if (const Duration busy = now() - busy_since; busy > kLongestBusyCounted) forgive_silence(cluster(), busy);
  return stored;
}

Result<> Committer::store_changes(Batch batch) {
  const bool has_changes = cluster_.changed() || !batch.writes().empty();
  if (!has_changes && !audit_.has_unstored()) return {};
  const auto start = std::chrono::steady_clock::now();
  if (has_changes) activity_.stage(batch, cluster_.notifications(), cluster_.now());
  audit_.stage(batch, cluster_.now(), cluster_.config().access.keep_audit());
  serve_urgent_work();
  const Changes changes = has_changes ? cluster_.changes_but_for_pods() : Changes();
  const bool is_large = cluster_.records_changed() + batch.writes().size() > kMostWritesInline;
  Result<> stored;
  use_store(is_large, [&] {
    stored = store_->commit_from([&](const WriteSink& take) {
      RecordWriter writer(take);
      if (has_changes) writer.write(changes);
      cluster_.visit_changed_pods([&](PodId id, const Pod* pod) { writer.write(id, pod); });
      for (const Write& write : batch.writes()) take(write.key, write.value);
    });
  });
  audit_.finish(stored.has_value(), cluster_.now());
  metrics_.observe_commit(std::chrono::steady_clock::now() - start, stored.has_value());
  if (std::exchange(failing_, !stored) == !stored) return stored;
  if (stored) {
    spdlog::info("the store takes writes again");
  } else {
    spdlog::error("{}", stored.error().message);
  }
  return stored;
}

}  // namespace berth
