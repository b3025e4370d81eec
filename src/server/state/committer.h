#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <vector>

#include "control/state/cluster.h"
#include "net/loop.h"
#include "server/state/activity_log.h"
#include "server/state/audit_log.h"
#include "server/state/metrics.h"
#include "store/layout.h"

namespace berth {

/// Owns the cluster and its store, and runs the cluster on the real clock. Replies and assignments wait until their
/// change is stored, and changes that arrive together share one commit. If the store fails, the cluster is rolled back
/// to the last commit. Use it only on the loop's thread.
class Committer {
 public:
  /// Called with the result of the commit that it waited for.
  using Waiter = std::function<void(const Result<>&)>;
  /// Called after each commit, with the nodes whose assignments it changed and the number of its first event. One that
  /// failed has neither.
  using Listener = std::function<void(const std::set<std::string>& nodes, const std::set<std::string>& services,
                                      std::uint64_t first_event)>;

  Committer(net::Loop& loop, std::unique_ptr<Store> store, Stored stored, Cluster::Options options);

  /// Fails every waiter whose change is not yet stored.
  ~Committer();
  Committer(const Committer&) = delete;
  Committer& operator=(const Committer&) = delete;

  /// The cluster, with its clock set to the present. After changing it, call one of the commit functions.
  [[nodiscard]] Cluster& cluster();
  [[nodiscard]] const ActivityLog& activity() const { return activity_; }
  /// After adding to it, call one of the commit functions.
  [[nodiscard]] AuditLog& audit() { return audit_; }
  /// False while another server may have taken over the store.
  [[nodiscard]] bool is_current() const { return store_->is_current(); }
  [[nodiscard]] Store& store() { return *store_; }
  [[nodiscard]] Metrics& metrics() { return metrics_; }
  void listen(Listener listener) {
    listener_ = std::move(listener);
    next_interruption_ = {};
  }

  /// Settles and commits once the inputs that are ready now have been taken.
  void commit_soon(Waiter waiter = {});
  /// Like `commit_soon`, for changes that no user waits for. It first waits as long as the last commit took, so that a
  /// flood of agents' reports shares few commits and heartbeats are still read.
  void commit_later(Waiter waiter = {});
  /// Settles and commits at once. `extra` holds records outside the cluster, such as secrets, to store in the same
  /// commit.
  Result<> commit(Batch extra = {});
  /// Commits any changes first, so that a reader sees only what is stored.
  [[nodiscard]] Cluster& committed();

  [[nodiscard]] Time now() const;
  /// Long work is interrupted every few milliseconds for the loop's urgent work: heartbeats and readers of events. The
  /// cluster is then in the middle of a change, so that work must not show or change a record, nor ask for a commit.
  [[nodiscard]] bool is_interrupted() const { return is_interrupted_; }

 private:
  [[nodiscard]] Cluster::Options for_a_server(Cluster::Options options);
  void serve_urgent_work();
  /// For a large commit, or if the store has upkeep to do, the work is done on another thread, while this one only
  /// serves urgent work.
  void use_store(bool is_large, const std::function<void()>& work);
  /// If the system's clock has been set, moves the cluster's time and all its deadlines by as much.
  void follow_system_clock();
  Result<> store_changes(Batch batch);
  void set_alarm(Time when);

  net::Loop& loop_;
  std::unique_ptr<Store> store_;
  // Time is counted from the start by a steady clock, so that setting the system's clock makes no node look silent.
  Time started_ = std::chrono::floor<Duration>(std::chrono::system_clock::now());
  std::chrono::steady_clock::time_point steady_start_ = std::chrono::steady_clock::now();
  bool is_interrupted_ = false;
  /// There is none before someone listens, since what serves urgent work is made after this.
  std::chrono::steady_clock::time_point next_interruption_ = std::chrono::steady_clock::time_point::max();
  ActivityLog activity_;
  AuditLog audit_;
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
