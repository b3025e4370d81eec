#include "server/leadership/candidate.h"

#include <spdlog/spdlog.h>

#include "model/text.h"
#include "server/leadership/join_cluster.h"
#include "store/etcd/etcd_store.h"

namespace berth {
namespace {

/// After a failure to lead that is likely to come again. Each try reads the whole store, and writes to etcd.
constexpr Duration kStandBackFor = 10s;
std::string advert_of(const net::Address& address) { return address.url() + ' ' + address.trust.fingerprint; }

std::optional<net::Address> address_in(const std::string& advert) {
  const std::vector<std::string> words = split(advert, ' ');
  auto address = net::Address::parse(words.size() == 2 ? words[0] : "", 0);
  if (!address) return std::nullopt;
  address->trust.fingerprint = words[1];
  return *address;
}

}  // namespace

Succession::Succession(net::Loop& loop, ServerOptions options, Keyring& keyring, const net::Address& address,
                       std::string host)
    : loop_(loop),
      options_(std::move(options)),
      keyring_(keyring),
      host_(std::move(host)),
      servers_{.shared = true, .own = address.url()},
      forwarder_(loop, keyring, host_, [this](const auto& exchange) { return answer_here(exchange); }),
      election_(*options_.etcd, advert_of(address), [this, alive = std::weak_ptr(alive_)] {
        loop_.post([this, alive] {
          if (!alive.expired()) review();
        });
      }) {}

bool Succession::answer_here(const std::shared_ptr<net::Exchange>& exchange) {
  if (!leader_ || !leader_->is_current()) return false;
  leader_->api().handle(exchange);
  return true;
}

void Succession::review() {
  const etcd::Standings before = std::exchange(standings_, election_.standings());
  if (before.trouble.empty() && !standings_.trouble.empty())
    spdlog::warn("etcd does not answer: {}", standings_.trouble);
  if (!before.trouble.empty() && standings_.trouble.empty()) spdlog::info("etcd answers again");
  forwarder_.note_trouble(standings_.trouble);
  servers_.all.clear();
  for (const std::string& advert : standings_.servers) {
    if (const auto address = address_in(advert)) servers_.all.push_back(address->url());
  }
  std::ranges::sort(servers_.all);
  servers_.all.erase(std::unique(servers_.all.begin(), servers_.all.end()), servers_.all.end());

  if (standings_.term != before.term && leader_) {
    spdlog::warn("this server no longer leads");
    leader_.reset();
  }
  auto leader = address_in(standings_.leader);
  if (leader && leader->url() == servers_.own) leader.reset();
  if (leader && standings_.leader != before.leader) spdlog::info("{} leads", leader->url());
  forwarder_.follow(leader);
  // A leader's own are never behind.
  if (!leader_ && standings_.credentials != before.credentials) {
    const auto adopted = credentials_in(standings_.credentials).and_then([&](Credentials read) {
      return keyring_.adopt(std::move(read));
    });
    if (!adopted) spdlog::warn("{}", adopted.error().message);
  }
  if (standings_.term == before.term || !standings_.term) return;
  const auto led = take_over(standings_.term);
  forwarder_.note_failure(led ? "" : led.error().message);
  if (led) return;
  spdlog::error("cannot take the lead: {}", led.error().message);
  leader_.reset();
  if (led.error().code != ErrorCode::Unavailable) election_.stand_back(kStandBackFor);
  standings_.term->end();
}

Result<> Succession::take_over(const std::shared_ptr<etcd::Term>& term) {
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
