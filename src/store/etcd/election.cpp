#include "store/etcd/election.h"

namespace berth::etcd {
namespace {

/// The least that etcd grants with its default timing.
constexpr Duration kLeaseLife = 2s;
constexpr Duration kTick = 150ms;
/// So that a member that hangs leaves time to renew at another.
constexpr Duration kTickPatience = 600ms;
/// For what must reach the members' disks.
constexpr Duration kGrantPatience = 1500ms;

}  // namespace

Election::Election(const Settings& settings, std::string advert, std::function<void()> on_change)
    : gateway_(settings), advert_(std::move(advert)), on_change_(std::move(on_change)), thread_([this] { run(); }) {}

Election::~Election() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  woken_.notify_one();
  thread_.join();
}

Standings Election::standings() const {
  const std::lock_guard lock(mutex_);
  return standings_;
}

void Election::run() {
  std::unique_lock lock(mutex_);
  do {
    Standings next = standings_;
    lock.unlock();
    const auto seen = keep_lease().and_then([&] { return look(next); });
    next.trouble = seen ? "" : seen.error().message;
    next.term = term_;
    lock.lock();
    if (std::exchange(standings_, next) != next) on_change_();
  } while (!woken_.wait_for(lock, kTick, [&] { return stopping_; }));
  lock.unlock();
  drop_lease();
}

// A lease is counted from before it was asked for, so it never seems to last longer here than it does in etcd.
Attempt<void> Election::keep_lease() {
  if (term_ && term_->ended()) drop_lease();
  auto asked = Term::Steady::now();
  if (lease_ != 0) {
    const auto alive = gateway_.renew(lease_, kTickPatience);
    if (!alive) return tl::unexpected(alive.error());
    if (!*alive) drop_lease();
  }
  if (lease_ == 0) {
    asked = Term::Steady::now();
    const auto granted = gateway_.grant(kLeaseLife, kGrantPatience);
    if (!granted) return tl::unexpected(granted.error());
    std::tie(lease_, life_) = *granted;
  }
  until_ = asked + life_;
  if (term_) term_->extend(until_);
  return {};
}

Attempt<void> Election::look(Standings& standings) {
  Transaction transaction{.reads = {{kLeaderKey}, Range::under("servers/"), {kCredentialsKey}}};
  const bool stands = Term::Steady::now() >= stands_from_.load();
  if (!listed_) {
    transaction.puts = {{.key = fmt::format("servers/{}", lease_), .value = advert_, .lease = lease_}};
  } else if (standings.leader.empty() && stands) {
    transaction.if_created = {{kLeaderKey, 0}};
    transaction.puts = {{.key = kLeaderKey, .value = advert_, .lease = lease_}};
  }
  const auto verdict = gateway_.transact(transaction, transaction.puts.empty() ? kTickPatience : kGrantPatience);
  if (!verdict) return tl::unexpected(verdict.error());
  listed_ = true;

  const auto only = [&](std::size_t read) { return verdict->found[read].empty() ? Entry() : verdict->found[read][0]; };
  const Entry leader = only(0);
  standings.leader = leader.value;
  standings.credentials = only(2).value;
  standings.servers.clear();
  for (const Entry& server : verdict->found[1]) standings.servers.push_back(server.value);
  if (term_ && term_->revision() != leader.created) drop_lease();
  if (!term_ && lease_ != 0 && leader.lease == lease_) term_ = std::make_shared<Term>(leader.created, until_);
  const bool may_try = stands && transaction.if_created.empty() && leader.value.empty() && lease_ != 0;
  return may_try ? look(standings) : Attempt<void>();
}

void Election::drop_lease() {
  if (term_) std::exchange(term_, nullptr)->end();
  listed_ = false;
  if (lease_ != 0) std::ignore = gateway_.revoke(std::exchange(lease_, 0), kTickPatience);  // Else it expires.
}

}  // namespace berth::etcd
