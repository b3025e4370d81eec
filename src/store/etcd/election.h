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
/// The one record that lies under a key of its own, for servers that do not lead.
inline const std::string kCredentialsKey = "credentials";

/// One server's spell as the leader. Thread-safe.
class Term {
 public:
  using Steady = std::chrono::steady_clock;

  Term(Revision revision, Steady::time_point until) : revision_(revision), until_(until) {}

  [[nodiscard]] Revision revision() const { return revision_; }
  /// Whether its lease is known to be alive. It may lapse and hold again.
  [[nodiscard]] bool holds() const { return !ended_ && Steady::now() < until_.load(); }
  [[nodiscard]] bool ended() const { return ended_; }
  void extend(Steady::time_point until) { until_ = until; }
  /// For good. The election then gives up the lease.
  void end() { ended_ = true; }

 private:
  Revision revision_;
  std::atomic<Steady::time_point> until_;
  std::atomic<bool> ended_ = false;
};

/// What a server last learned from etcd.
struct Standings {
  /// What the leader, and each live server, says of itself. The leader's is empty where there is none.
  std::string leader;
  std::vector<std::string> servers;
  std::string credentials;
  /// Where this server leads.
  std::shared_ptr<Term> term;
  /// Empty while etcd answers. Else the rest is as it was last known.
  std::string trouble;

  bool operator==(const Standings&) const = default;
};

/// Keeps this server's lease alive, and takes the lead whenever nobody has it. It has a thread of its own, so that a
/// server that is busy stays the leader. Destroying it gives up the lead at once.
class Election {
 public:
  /// `on_change` is called on the election's thread.
  Election(const Settings& settings, std::string advert, std::function<void()> on_change);
  ~Election();
  Election(const Election&) = delete;
  Election& operator=(const Election&) = delete;

  [[nodiscard]] Standings standings() const;
  /// Leaves the lead to others for that long, once the present term has ended.
  void stand_back(Duration span) { stands_from_ = Term::Steady::now() + span; }

 private:
  void run();
  Attempt<void> keep_lease();
  Attempt<void> look(Standings& standings);
  void drop_lease();

  Gateway gateway_;
  std::string advert_;
  std::function<void()> on_change_;
  LeaseId lease_ = 0;
  Duration life_{};
  Term::Steady::time_point until_;
  bool listed_ = false;
  std::shared_ptr<Term> term_;

  std::atomic<Term::Steady::time_point> stands_from_;
  mutable std::mutex mutex_;
  std::condition_variable woken_;
  Standings standings_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace berth::etcd
