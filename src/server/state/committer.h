#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <vector>

#include "control/state/cluster.h"
#include "net/loop.h"
#include "server/state/activity_log.h"
#include "server/state/metrics.h"
#include "store/layout.h"

namespace berth {

/// Drives a cluster with the real clock and a store: nothing is told to anyone until it is stored, and what arrives
/// together shares one commit.
class Ledger {
 public:
  /// Told whether the commit was stored. Where it was not, the cluster is back at the last one that was.
  using Waiter = std::function<void(const Result<>&)>;
  /// Told of each commit: the nodes to address, and the number of the first new event.
  using Listener = std::function<void(const std::set<std::string>& nodes, std::uint64_t first_event)>;

  Ledger(net::Loop& loop, std::unique_ptr<Store> store, Stored stored, Cluster::Options options);

  /// Refuses the changes that still wait.
  ~Ledger();
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;

  /// With its clock set to now. After changing it, call `commit_soon` or `commit`.
  [[nodiscard]] Cluster& cluster();
  [[nodiscard]] const Chronicle& chronicle() const { return chronicle_; }
  [[nodiscard]] bool is_current() const { return store_->is_current(); }
  [[nodiscard]] Store& store() { return *store_; }
  [[nodiscard]] Metrics& metrics() { return metrics_; }
  void listen(Listener listener) { listener_ = std::move(listener); }

  /// Settles and commits once the inputs that are ready now have been taken.
  void commit_soon(Waiter waiter = {});
  /// The same for what no user waits for. It leaves as long for reading inputs as the last commit took, so that a
  /// flood of reports shares few commits and starves no heartbeat.
  void commit_later(Waiter waiter = {});
  /// `extra` is stored with it: records that the cluster does not hold.
  Result<> commit(Batch extra = {});
  /// The cluster with nothing in it that is not stored.
  [[nodiscard]] Cluster& committed();

 private:
  [[nodiscard]] Time now() const;
  Result<> store_changes(Batch batch);
  void set_alarm(Time when);

  net::Loop& loop_;
  std::unique_ptr<Store> store_;
  // Time is counted from the start by a steady clock, so that setting the system's clock makes no node look silent.
  Time started_ = std::chrono::floor<Duration>(std::chrono::system_clock::now());
  std::chrono::steady_clock::time_point steady_start_ = std::chrono::steady_clock::now();
  Chronicle chronicle_;
  Cluster cluster_;
  Metrics metrics_;
  Listener listener_;
  std::vector<Waiter> waiters_;
  bool scheduled_ = false;
  bool failing_ = false;
  std::shared_ptr<void> alive_ = std::make_shared<bool>();
  net::Timer alarm_;
  net::Timer later_;
  bool due_later_ = false;
  Duration last_took_{};
  std::optional<Time> alarm_at_;
};

}  // namespace berth
