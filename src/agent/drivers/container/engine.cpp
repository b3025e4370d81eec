#include "agent/drivers/container/engine.h"

#include <spdlog/spdlog.h>

#include "agent/clock.h"

namespace berth::agent {
namespace {

constexpr Duration kPingInterval = 5s;
constexpr Duration kPingIntervalWhileAway = 500ms;
constexpr Duration kPingPatience = 10s;

}  // namespace

Engine::Engine(net::Loop& loop, EngineOptions options, std::string owner, Handlers handlers)
    : loop_(loop),
      options_(std::move(options)),
      owner_(std::move(owner)),
      handlers_(std::move(handlers)),
      timer_(loop) {
  if (!options_.socket.empty()) ping();
}

net::Request Engine::versioned(net::Request request) const {
  if (!version_.empty()) request.path.insert(request.path.begin(), "v" + version_);
  return request;
}

std::unique_ptr<net::Pending> Engine::call(net::Request request, net::CallOptions options) const {
  return net::call(loop_, {.socket = options_.socket}, versioned(std::move(request)), std::move(options));
}

std::unique_ptr<net::Pending> Engine::ask(net::Request request, std::function<void(Reply)> done) const {
  return call(std::move(request), {.patience = kPatience, .done = std::move(done)});
}

void Engine::ping() {
  ping_ = net::call(loop_, {.socket = options_.socket}, {.path = {"_ping"}},
                    {.patience = kPingPatience, .done = [this](const Reply& reply) { on_ping(reply); }});
}

void Engine::on_ping(const Reply& reply) {
  const bool answered = reply && reply->status == 200;
  timer_.set(answered ? kPingInterval : kPingIntervalWhileAway, [this] { ping(); });
  if (answered) {
    // Requests name the engine's own API version, since engines drop old ones, and all from 1.41 on have what is used
    // here.
    const auto version = reply->headers.find("api-version");
    version_ = version == reply->headers.end() ? "" : version->second;
    is_podman_ = reply->headers.contains("libpod-api-version");
  } else {
    events_.reset();
  }
  if (std::exchange(answers_, answered) != answered) {
    if (answered) {
      spdlog::info("the container engine at {} answers", options_.socket);
    } else {
      spdlog::info("no container engine answers at {} ({}); containers wait until one does", options_.socket,
                   reply ? api::message_in(*reply) : reply.error());
    }
    handlers_.on_change();
  }
  if (answered && !events_) follow_events();
}

void Engine::follow_events() {
  const auto on_data = [this, lines = api::Lines()](std::string_view piece) mutable {
    for (const std::string& line : lines.feed(piece)) {
      if (const std::string name = api::subject_of_event(line); !name.empty()) handlers_.on_event(name);
    }
    return true;
  };
  const auto done = [this](const Reply& reply) {
    if (!reply || reply->status == 200) timer_.set(kPingIntervalWhileAway, [this] { ping(); });
    events_.reset();
  };
  // From a moment ago, so that it overlaps with what `on_events_missed` finds out.
  events_ = call(api::events(owner_, now() - 1s), {.patience = kPatience, .on_data = on_data, .done = done});
  handlers_.on_events_missed();
}

}  // namespace berth::agent
