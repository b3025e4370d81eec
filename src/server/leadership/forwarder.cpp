#include "server/leadership/forwarder.h"

#include "formats/codec/codec.h"
#include "model/limits.h"
#include "net/http_client.h"
#include "server/api/access.h"
#include "server/api/responses.h"

namespace berth {
namespace {

/// Longer than a change of leader takes.
constexpr Duration kWaitForALeader = 8s;
/// Once etcd has been out of reach for this long, no leader is in sight.
constexpr Duration kLongTrouble = 4s;
constexpr Duration kRetryEvery = 50ms;
constexpr Duration kLeaderPatience = 5min;
/// Says that the request was not taken up, so that it may be sent again.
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
  const auto passage = passages_.emplace(passages_.end(), loop_);
  passage->exchange = exchange;
  attempt(passage);
}

void Forwarder::follow(const std::optional<net::Address>& leader) {
  const auto url_of = [](const std::optional<net::Address>& address) { return address ? address->url() : ""; };
  if (url_of(std::exchange(leader_, leader)) == url_of(leader)) return;
  for (auto next = passages_.begin(); next != passages_.end();) {
    const auto passage = next++;
    if (passage->call || passage->leader) interrupt(passage, "another server has taken over");
  }
}

void Forwarder::note_trouble(const std::string& trouble) {
  if (std::exchange(trouble_, trouble).empty()) troubled_since_ = Steady::now();
}

net::Request Forwarder::onward(const net::Exchange& exchange) const {
  net::Request request = exchange.request();
  std::erase_if(request.headers, [](const auto& header) {
    constexpr auto kPassed = names("authorization", "content-type", "last-event-id", kAgentIdHeader);
    return std::ranges::count(kPassed, header.first) == 0;
  });
  request.headers[kServerHeader] = keyring_.local_token();
  request.headers[kClientHeader] = net::Address{exchange.peer()}.is_loopback() ? own_host_ : exchange.peer();
  return request;
}

void Forwarder::attempt(Ticket passage) {
  if (answer_here_(passage->exchange)) {
    passages_.erase(passage);
  } else if (!leader_) {
    retry(passage);
  } else if (passage->exchange->wants_web_socket()) {
    tunnel(passage);
  } else if (passage->exchange->request().method == "GET") {
    send(passage);
  } else {
    knock(passage);
  }
}

std::string Forwarder::why_no_leader() const {
  if (!trouble_.empty()) return fmt::format("etcd is out of reach, full or without a quorum ({})", trouble_);
  if (leader_) return fmt::format("the leader, {}, does not answer", leader_->url());
  return failure_.empty() ? "no server has taken the lead" : "this server cannot take the lead: " + failure_;
}

void Forwarder::retry(Ticket passage) {
  passage->call.reset();
  passage->at_stake = false;
  const Steady::time_point now = Steady::now();
  const bool hopeless = !trouble_.empty() && now - troubled_since_ > kLongTrouble;
  if (!hopeless && now - passage->arrived < kWaitForALeader)
    return passage->timer.set(kRetryEvery, [this, passage] { attempt(passage); });
  finish(passage, error_response({ErrorCode::Unavailable, why_no_leader() + "; nothing was changed, and pods run on"}));
}

// A leader that hangs would take the change unread, and leave it unknown whether its successor may be sent it.
void Forwarder::knock(Ticket passage) {
  const auto done = [this, passage](const net::CallResult& answer) {
    passage->at_stake = answer.has_value();
    answer ? send(passage) : retry(passage);
  };
  passage->call = net::call(loop_, *leader_, {.path = {"health"}}, {.patience = kLeaderPatience, .done = done});
}

void Forwarder::send(Ticket passage) {
  const auto on_head = [passage](const net::Response& head) {
    if (head.status != 200 || head.headers.contains("content-length")) return false;
    passage->stream = std::exchange(passage->exchange, nullptr)->stream(without_hop_headers(head));
    return true;
  };
  const auto on_data = [passage](std::string_view data) {
    passage->stream->write(std::string(data));
    return passage->stream->is_open();
  };
  const auto done = [this, passage](net::CallResult answer) {
    if (answer ? answer->status == kMisdirected : answer.error().never_sent) return retry(passage);
    if (!answer) return interrupt(passage, answer.error().message);
    finish(passage, without_hop_headers(std::move(*answer)));
  };
  passage->call = net::call(loop_, *leader_, onward(*passage->exchange), {kLeaderPatience, on_head, on_data, done});
}

void Forwarder::tunnel(Ticket passage) {
  const auto end = [this, passage](const std::string& /*cause*/) { passages_.erase(passage); };
  const auto on_refused = [this, passage](const net::Response& response) {
    if (response.status == 401 || response.status == 403) passage->agent->send(refusal_for_agent(response));
    passage->agent->close();
    passages_.erase(passage);
  };
  passage->leader = net::connect_web_socket(
      loop_, *leader_, onward(*passage->exchange),
      {[passage](std::string message) { passage->agent->send(std::move(message)); }, end}, on_refused);
  passage->agent = std::exchange(passage->exchange, nullptr)
                       ->upgrade({[passage](std::string message) { passage->leader->send(std::move(message)); }, end,
                                  limits::kRequestBytes});
}

void Forwarder::interrupt(Ticket passage, const std::string& why) {
  if (passage->stream) passage->stream->close();
  if (passage->exchange && !passage->at_stake) return retry(passage);
  finish(passage,
         error_response(
             {ErrorCode::OutcomeUnknown,
              fmt::format("the leader did not answer, so the change may or may not have been made ({})", why)}));
}

void Forwarder::finish(Ticket passage, net::Response response) {
  if (passage->exchange) passage->exchange->respond(std::move(response));
  passages_.erase(passage);
}

}  // namespace berth
