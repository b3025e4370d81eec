#include "server/leadership/forwarder.h"

#include "formats/codec/codec.h"
#include "net/http_client.h"
#include "server/api/access.h"
#include "server/api/responses.h"

namespace berth {
namespace {

/// Longer than it takes to elect a new leader.
constexpr Duration kWaitForALeader = 8s;
/// Once etcd has been unreachable for this long, requests fail at once instead of waiting for a leader.
constexpr Duration kGiveUpOnEtcdAfter = 4s;
constexpr Duration kRetryEvery = 50ms;
constexpr Duration kLeaderTimeout = 5min;
/// With this much of a stream still to be passed on, the leader is made to wait for the reader.
constexpr std::size_t kMostReadAhead = 256 << 10;
/// The status by which a server that does not lead declines a forwarded request, which is then safe to send again.
constexpr int kMisdirected = 421;

net::Response without_hop_headers(net::Response response) {
  for (const char* name : {"connection", "content-length", "transfer-encoding"}) response.headers.erase(name);
  return response;
}

/// An agent is told of a refusal in its own protocol, as its connection has been upgraded by then.
std::string refusal_for_agent(const net::Response& response) {
  Json body = parse_or_discard(response.body);
  const Json::json_pointer message("/error/message");
  return encode(FromServer{.refused = body.contains(message) ? body[message].get<std::string>() : "it was refused"});
}

}  // namespace

void Forwarder::take(const std::shared_ptr<net::Exchange>& exchange) {
  if (answer_here_(exchange)) return;
  if (exchange->request().headers.contains(kServerHeader))
    return exchange->respond(error_response(kMisdirected, "unavailable", "this server does not lead"));
  const auto forwarding = forwardings_.emplace(forwardings_.end(), loop_);
  forwarding->exchange = exchange;
  attempt(forwarding);
}

void Forwarder::follow(const std::optional<net::Address>& leader) {
  const auto url_of = [](const std::optional<net::Address>& address) { return address ? address->url() : ""; };
  if (url_of(std::exchange(leader_, leader)) == url_of(leader)) return;
  for (auto next = forwardings_.begin(); next != forwardings_.end();) {
    const auto forwarding = next++;
    if (forwarding->call || forwarding->leader) interrupt(forwarding, "another server has taken over");
  }
}

void Forwarder::set_etcd_error(const std::string& error) {
  if (std::exchange(etcd_error_, error).empty()) etcd_failing_since_ = Steady::now();
}

net::Request Forwarder::request_for_leader(const net::Exchange& exchange) const {
  net::Request request = exchange.request();
  std::erase_if(request.headers, [](const auto& header) {
    constexpr auto kPassed = names("authorization", "content-type", "last-event-id", kAgentIdHeader);
    return std::ranges::count(kPassed, header.first) == 0;
  });
  request.headers[kServerHeader] = keyring_.local_token();
  request.headers[kClientHeader] = net::Address{exchange.peer()}.is_loopback() ? own_host_ : exchange.peer();
  return request;
}

void Forwarder::attempt(Handle forwarding) {
  if (answer_here_(forwarding->exchange)) {
    forwardings_.erase(forwarding);
  } else if (!leader_) {
    retry(forwarding);
  } else if (forwarding->exchange->wants_web_socket()) {
    tunnel(forwarding);
  } else if (forwarding->exchange->request().method == "GET") {
    send(forwarding);
  } else {
    probe_then_send(forwarding);
  }
}

std::string Forwarder::why_no_leader() const {
  if (!etcd_error_.empty()) return fmt::format("etcd is out of reach, full or without a quorum ({})", etcd_error_);
  if (leader_) return fmt::format("the leader, {}, does not answer", leader_->url());
  return takeover_error_.empty() ? "no server has taken the lead"
                                 : "this server cannot take the lead: " + takeover_error_;
}

void Forwarder::retry(Handle forwarding) {
  forwarding->call.reset();
  forwarding->may_have_changed = false;
  const Steady::time_point now = Steady::now();
  const bool hopeless = !etcd_error_.empty() && now - etcd_failing_since_ > kGiveUpOnEtcdAfter;
  if (!hopeless && now - forwarding->arrived < kWaitForALeader)
    return forwarding->timer.set(kRetryEvery, [this, forwarding] { attempt(forwarding); });
  finish(forwarding,
         error_response({ErrorCode::Unavailable, why_no_leader() + "; nothing was changed, and pods run on"}));
}

// A change is sent only to a leader that has just answered. If it went to one that hangs, its outcome would be unknown,
// and it could not be sent to the next leader.
void Forwarder::probe_then_send(Handle forwarding) {
  const auto done = [this, forwarding](const net::CallResult& answer) {
    forwarding->may_have_changed = answer.has_value();
    answer ? send(forwarding) : retry(forwarding);
  };
  forwarding->call = net::call(loop_, *leader_, {.path = {"health"}}, {.patience = kLeaderTimeout, .done = done});
}

void Forwarder::send(Handle forwarding) {
  const auto on_head = [forwarding](const net::Response& head) {
    if (head.status != 200 || head.headers.contains("content-length")) return false;
    forwarding->stream = std::exchange(forwarding->exchange, nullptr)->stream(without_hop_headers(head));
    return true;
  };
  const auto on_data = [forwarding](std::string_view data) {
    forwarding->stream->write(std::string(data));
    return forwarding->stream->is_open();
  };
  const auto pace = [forwarding](std::function<void()> proceed) {
    forwarding->stream->backlog() < kMostReadAhead ? proceed() : forwarding->stream->when_drained(std::move(proceed));
  };
  const auto done = [this, forwarding](net::CallResult answer) {
    if (answer ? answer->status == kMisdirected : answer.error().never_sent) return retry(forwarding);
    if (!answer) return interrupt(forwarding, answer.error().message);
    finish(forwarding, without_hop_headers(std::move(*answer)));
  };
  forwarding->call = net::call(loop_, *leader_, request_for_leader(*forwarding->exchange),
                               {kLeaderTimeout, on_head, on_data, done, pace});
}

void Forwarder::tunnel(Handle forwarding) {
  const auto end = [this, forwarding](const std::string& /*cause*/) { forwardings_.erase(forwarding); };
  const auto on_refused = [this, forwarding](const net::Response& response) {
    if (response.status == 401 || response.status == 403) forwarding->agent->send(refusal_for_agent(response));
    forwarding->agent->close();
    forwardings_.erase(forwarding);
  };
  forwarding->leader = net::connect_web_socket(
      loop_, *leader_, request_for_leader(*forwarding->exchange),
      {[forwarding](std::string message) { forwarding->agent->send(std::move(message)); }, end, kMessageBytes},
      on_refused);
  forwarding->agent =
      std::exchange(forwarding->exchange, nullptr)
          ->upgrade({[forwarding](std::string message) { forwarding->leader->send(std::move(message)); }, end,
                     kMessageBytes});
}

void Forwarder::interrupt(Handle forwarding, const std::string& why) {
  if (forwarding->stream) forwarding->stream->close();
  if (forwarding->exchange && !forwarding->may_have_changed) return retry(forwarding);
  finish(forwarding,
         error_response(
             {ErrorCode::OutcomeUnknown,
              fmt::format("the leader did not answer, so the change may or may not have been made ({})", why)}));
}

void Forwarder::finish(Handle forwarding, net::Response response) {
  if (forwarding->exchange) forwarding->exchange->respond(std::move(response));
  forwardings_.erase(forwarding);
}

}  // namespace berth
