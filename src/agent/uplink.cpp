#include "agent/uplink.h"

#include <spdlog/spdlog.h>

#include "formats/codec/codec.h"
#include "formats/json.h"
#include "model/text.h"

namespace berth::agent {
namespace {

constexpr Duration kShortestPause = 100ms;
constexpr Duration kLongestPause = 2s;

std::string message_in(const net::Response& response) {
  const Json body = parse_or_discard(response.body);
  const Json::json_pointer message("/error/message");
  if (body.contains(message) && body[message].is_string()) return printable(body[message].get<std::string>());
  return fmt::format("HTTP status {}", response.status);
}

}  // namespace

Uplink::Uplink(net::Loop& loop, std::vector<net::Address> servers, net::Headers credentials, Handlers handlers)
    : loop_(loop),
      servers_(std::move(servers)),
      credentials_(std::move(credentials)),
      handlers_(std::move(handlers)),
      timer_(loop),
      pause_(kShortestPause) {
  timer_.set({}, [this] { connect(); });
}

void Uplink::send(const FromAgent& message) {
  if (!socket_) return;
  std::string text = encode(message);
  if (text.size() <= kMessageBytes) return socket_->send(std::move(text));
  retry(fmt::format("the description of this node and its pods is over the limit of {} MiB", kMessageBytes >> 20));
}

void Uplink::mark_accepted() {
  if (std::exchange(accepted_, true)) return;
  spdlog::info("connected to {}", servers_[current_].url());
  pause_ = kShortestPause;
  logged_.clear();
}

void Uplink::retry(const std::string& problem) {
  const std::string line = fmt::format("{}: {}", servers_[current_].url(), problem);
  if (logged_.insert(line).second) spdlog::warn("{}; trying again", line);
  socket_.reset();
  accepted_ = false;
  current_ = (current_ + 1) % servers_.size();
  // Jitter keeps the agents of a server that has just come back from all arriving at once.
  std::uniform_int_distribution jittered(std::max(kShortestPause, pause_ / 2).count(), pause_.count());
  timer_.set(Duration(jittered(random_)), [this] { connect(); });
  pause_ = std::min(2 * pause_, kLongestPause);
}

void Uplink::set_silence_limit(Duration limit) {
  silence_limit_ = limit;
  restart_silence_timer();
}

void Uplink::restart_silence_timer() {
  if (!socket_) return;
  if (silence_limit_ == Duration{}) return timer_.cancel();
  timer_.set(silence_limit_, [this] { retry("it has fallen silent"); });
}

void Uplink::close() {
  socket_.reset();
  timer_.cancel();
}

void Uplink::connect() {
  const net::Request request{.path = split(kAgentPath, '/'), .headers = credentials_};
  socket_ = net::connect_web_socket(loop_, servers_[current_], request,
                                    {.on_message = [this](const std::string& text) { receive(text); },
                                     .on_close = [this](const std::string& cause) { retry(cause); },
                                     .message_limit = kMessageBytes},
                                    [this](const net::Response& response) { on_declined(response); });
  restart_silence_timer();
  handlers_.on_connecting();
}

void Uplink::receive(const std::string& text) {
  Result<FromServer> message = decode<FromServer>(text);
  if (!message) return retry("cannot read its message: " + printable(message.error().message));
  if (!message->refused.empty()) return refused(printable(message->refused), message->duplicate);
  restart_silence_timer();
  handlers_.on_message(std::move(*message));
}

void Uplink::on_declined(const net::Response& response) {
  if (response.status == net::kWrongServer) return refused(printable(response.body));
  if (response.status == 401 || response.status == 403) return refused(message_in(response));
  retry(message_in(response));
}

void Uplink::refused(const std::string& why, bool duplicate) {
  if (handlers_.on_refused(why, duplicate)) return retry("refused: " + why);
  close();
}

}  // namespace berth::agent
