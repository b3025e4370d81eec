#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "store/etcd/gateway.h"

namespace berth::etcd {

/// The key that the leader holds. The revision at which it was created fences the leader's writes.
inline const std::string kLeaderKey = "leader";
/// The credentials are also stored under this key of their own, so that servers that do not lead can read them.
inline const std::string kCredentialsKey = "credentials";

/// One server's period as the leader. Thread-safe.
class Term {
 public:
  using Steady = std::chrono::steady_clock;

  Term(Revision revision, Steady::time_point until) : revision_(revision), until_(until) {}

  [[nodiscard]] Revision revision() const { return revision_; }
  /// Whether its lease is known to be alive. It may turn false and then true again, if a renewal is late.
  [[nodiscard]] bool holds() const { return !ended_ && Steady::now() < until_.load(); }
  [[nodiscard]] bool ended() const { return ended_; }
  void extend(Steady::time_point until) { until_ = until; }
  /// Ends the term permanently. The election then gives up the lease.
  void end() { ended_ = true; }

 private:
  Revision revision_;
  std::atomic<Steady::time_point> until_;
  std::atomic<bool> ended_ = false;
};

/// What a server last learned from etcd.
struct ElectionState {
  /// The advertisements of the leader and of each live server. The leader's is empty if there is no leader.
  std::string leader;
  std::vector<std::string> servers;
  std::string credentials;
  /// Null unless this server leads.
  std::shared_ptr<Term> term;
  /// Why etcd cannot be reached; empty while it can. Meanwhile the other members keep their last known values.
  std::string error;

  bool operator==(const ElectionState&) const = default;
};

/// Keeps this server's lease alive, and takes the lead whenever nobody has it. It has a thread of its own, so that a
/// server that is busy stays the leader. Destroying it gives up the lead at once.
class Election {
 public:
  /// `advertisement` is the text that other servers read about this one. `on_change` is called on the election's
  /// thread.
  Election(const Settings& settings, std::string advertisement, std::function<void()> on_change);
  ~Election();
  Election(const Election&) = delete;
  Election& operator=(const Election&) = delete;

  [[nodiscard]] ElectionState state() const;
  /// Stays out of elections for that long. It does not end the current term.
  void abstain(Duration span) { abstains_until_ = Term::Steady::now() + span; }

 private:
  void run();
  Outcome<void> keep_lease();
  Outcome<void> poll_and_campaign(ElectionState& state);
  void drop_lease();

  Gateway gateway_;
  std::string advertisement_;
  std::function<void()> on_change_;
  LeaseId lease_ = 0;
  Duration life_{};
  Term::Steady::time_point until_;
  bool listed_ = false;
  std::shared_ptr<Term> term_;

  std::atomic<Term::Steady::time_point> abstains_until_;
  mutable std::mutex mutex_;
  std::condition_variable woken_;
  ElectionState state_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace berth::etcd
