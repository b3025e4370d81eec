#include "store/etcd/election.h"

namespace berth::etcd {
namespace {

/// The shortest lease that etcd grants with its default timing.
constexpr Duration kLeaseLife = 2s;
constexpr Duration kTick = 150ms;
/// Short enough that, if one member hangs, there is time to renew the lease at another.
constexpr Duration kTickTimeout = 600ms;
/// For requests that wait for the members' disks.
constexpr Duration kWriteTimeout = 1500ms;

}  // namespace

Election::Election(const Settings& settings, std::string advertisement, std::function<void()> on_change)
    : gateway_(settings),
      advertisement_(std::move(advertisement)),
      on_change_(std::move(on_change)),
      thread_([this] { run(); }) {}

Election::~Election() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  woken_.notify_one();
  thread_.join();
}

ElectionState Election::state() const {
  const std::lock_guard lock(mutex_);
  return state_;
}

void Election::run() {
  std::unique_lock lock(mutex_);
  do {
    ElectionState next = state_;
    lock.unlock();
    const auto seen = keep_lease().and_then([&] { return poll_and_campaign(next); });
    next.error = seen ? "" : seen.error().message;
    next.term = term_;
    lock.lock();
    if (std::exchange(state_, next) != next) on_change_();
  } while (!woken_.wait_for(lock, kTick, [&] { return stopping_; }));
  lock.unlock();
  drop_lease();
}

// A lease is counted from before it was asked for, so it never seems to last longer here than it does in etcd.
Outcome<void> Election::keep_lease() {
  if (term_ && term_->ended()) drop_lease();
  auto asked = Term::Steady::now();
  if (lease_ != 0) {
    const auto alive = gateway_.renew(lease_, kTickTimeout);
    if (!alive) return tl::unexpected(alive.error());
    if (!*alive) drop_lease();
  }
  if (lease_ == 0) {
    asked = Term::Steady::now();
    const auto granted = gateway_.grant(kLeaseLife, kWriteTimeout);
    if (!granted) return tl::unexpected(granted.error());
    std::tie(lease_, life_) = *granted;
  }
  until_ = asked + life_;
  if (term_) term_->extend(until_);
  return {};
}

Outcome<void> Election::poll_and_campaign(ElectionState& state) {
  Transaction transaction{.reads = {{kLeaderKey}, Range::under("servers/"), {kCredentialsKey}}};
  const bool stands = Term::Steady::now() >= abstains_until_.load();
  if (!listed_) {
    transaction.puts = {{.key = fmt::format("servers/{}", lease_), .value = advertisement_, .lease = lease_}};
  } else if (state.leader.empty() && stands) {
    transaction.if_created = {{kLeaderKey, 0}};
    transaction.puts = {{.key = kLeaderKey, .value = advertisement_, .lease = lease_}};
  }
  const auto result = gateway_.transact(transaction, transaction.puts.empty() ? kTickTimeout : kWriteTimeout);
  if (!result) return tl::unexpected(result.error());
  listed_ = true;

  const auto only = [&](std::size_t read) { return result->found[read].empty() ? Entry() : result->found[read][0]; };
  const Entry leader = only(0);
  state.leader = leader.value;
  state.credentials = only(2).value;
  state.servers.clear();
  for (const Entry& server : result->found[1]) state.servers.push_back(server.value);
  if (term_ && term_->revision() != leader.created) drop_lease();
  if (!term_ && lease_ != 0 && leader.lease == lease_) term_ = std::make_shared<Term>(leader.created, until_);
  const bool may_try = stands && transaction.if_created.empty() && leader.value.empty() && lease_ != 0;
  return may_try ? poll_and_campaign(state) : Outcome<void>();
}

void Election::drop_lease() {
  if (term_) std::exchange(term_, nullptr)->end();
  listed_ = false;
  // If this fails, the lease expires.
  if (lease_ != 0) std::ignore = gateway_.revoke(std::exchange(lease_, 0), kTickTimeout);
}

}  // namespace berth::etcd
