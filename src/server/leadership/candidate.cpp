#include "server/leadership/candidate.h"

#include <spdlog/spdlog.h>

#include "model/text.h"
#include "server/leadership/join_cluster.h"
#include "store/etcd/etcd_store.h"

namespace berth {
namespace {

/// How long to stay out of elections after a failure to lead that is likely to recur. Each attempt reads the whole
/// store, and writes to etcd.
constexpr Duration kAbstainFor = 10s;
std::string advertisement_of(const net::Address& address) { return address.url() + ' ' + address.trust.fingerprint; }

std::optional<net::Address> address_in(const std::string& advertisement) {
  const std::vector<std::string> words = split(advertisement, ' ');
  auto address = net::Address::parse(words.size() == 2 ? words[0] : "", 0);
  if (!address) return std::nullopt;
  address->trust.fingerprint = words[1];
  return *address;
}

}  // namespace

Candidate::Candidate(net::Loop& loop, ServerOptions options, Keyring& keyring, const net::Address& address,
                     std::string host)
    : loop_(loop),
      options_(std::move(options)),
      keyring_(keyring),
      host_(std::move(host)),
      servers_{.shared = true, .own = address.url()},
      forwarder_(loop, keyring, host_, [this](const auto& exchange) { return answer_here(exchange); }),
      election_(*options_.etcd, advertisement_of(address), [this, alive = std::weak_ptr(alive_)] {
        loop_.post([this, alive] {
          if (!alive.expired()) on_election_change();
        });
      }) {}

bool Candidate::answer_here(const std::shared_ptr<net::Exchange>& exchange) {
  if (!leader_ || !leader_->is_current()) return false;
  leader_->api().handle(exchange);
  return true;
}

void Candidate::on_election_change() {
  const etcd::ElectionState before = std::exchange(state_, election_.state());
  if (before.error.empty() && !state_.error.empty()) spdlog::warn("etcd does not answer: {}", state_.error);
  if (!before.error.empty() && state_.error.empty()) spdlog::info("etcd answers again");
  forwarder_.set_etcd_error(state_.error);
  servers_.all.clear();
  for (const std::string& advertisement : state_.servers) {
    if (const auto address = address_in(advertisement)) servers_.all.push_back(address->url());
  }
  std::ranges::sort(servers_.all);
  servers_.all.erase(std::unique(servers_.all.begin(), servers_.all.end()), servers_.all.end());

  if (state_.term != before.term && leader_) {
    spdlog::warn("this server no longer leads");
    leader_.reset();
  }
  auto leader = address_in(state_.leader);
  if (leader && leader->url() == servers_.own) leader.reset();
  if (leader && state_.leader != before.leader) spdlog::info("{} leads", leader->url());
  forwarder_.follow(leader);
  // A leader changes the credentials itself, so its copy is never older than the election's.
  if (!leader_ && state_.credentials != before.credentials) {
    const auto adopted =
        credentials_in(state_.credentials).and_then([&](Credentials read) { return keyring_.adopt(std::move(read)); });
    if (!adopted) spdlog::warn("{}", adopted.error().message);
  }
  if (state_.term == before.term || !state_.term) return;
  const auto led = take_over(state_.term);
  forwarder_.set_takeover_error(led ? "" : led.error().message);
  if (led) return;
  spdlog::error("cannot take the lead: {}", led.error().message);
  leader_.reset();
  if (led.error().code != ErrorCode::Unavailable) election_.abstain(kAbstainFor);
  state_.term->end();
}

Result<> Candidate::take_over(const std::shared_ptr<etcd::Term>& term) {
  auto store = etcd::open_store(*options_.etcd, term);
  if (!store) return propagate(store);
  auto stored = load_all(**store);
  if (!stored) return propagate(stored);
  if (!stored->credentials) return invalid("etcd no longer holds the cluster");
  if (const auto adopted = keyring_.adopt(*stored->credentials); !adopted) spdlog::warn("{}", adopted.error().message);
  leader_ = std::make_unique<Leader>(loop_, std::move(*store), std::move(*stored), options_,
                                     ServerContext{keyring_, servers_, host_});
  // A file that no longer fits the cluster's other settings is no reason to leave it without a leader.
  if (const auto begun = leader_->begin(options_); !begun) spdlog::warn("--config: {}", begun.error().message);
  options_.config.reset();
  return {};
}

}  // namespace berth
