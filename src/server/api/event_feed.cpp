#include "server/api/event_feed.h"

#include <spdlog/spdlog.h>

#include "model/text.h"
#include "server/api/views.h"

namespace berth {

Result<> EventFeed::serve(net::Exchange& exchange, const Call& call) {
  const BoundedLog<Event>& log = activity_.events();
  std::uint64_t first = log.first_number();
  if (call.request.query.contains("tail")) {
    const auto tail = parse_whole(call.query("tail"), 0, std::numeric_limits<int>::max());
    if (!tail) return invalid("tail: {}", tail.error().message);
    first = log.next_number() - std::min<std::uint64_t>(*tail, log.entries().size());
  }
  if (const auto seen = call.request.headers.find("last-event-id"); seen != call.request.headers.end()) {
    first = std::clamp(static_cast<std::uint64_t>(to_integer(seen->second).value_or(0)) + 1, log.first_number(),
                       log.next_number());
  }

  if (call.request.query.contains("follow") && !call.flag("follow")) {
    Reply list = call.list(log.next_number() - first, [&](std::size_t i) {
      return event_view(first + i, log.entries()[first + i - log.first_number()]);
    });
    return list.map([&](net::Response& response) { exchange.respond(std::move(response)); });
  }
  readers_.push_back(exchange.stream(
      {200, {{"content-type", "text/event-stream"}, {"cache-control", "no-cache"}}, ":\n\n" + text_from(first)}));
  call.keyring.close_on_revocation(call.bearer, readers_.back());
  return {};
}

void EventFeed::publish(std::uint64_t first) {
  const BoundedLog<Event>& log = activity_.events();
  first = std::max(first, log.first_number());
  for (std::uint64_t number = first; number < log.next_number(); ++number) {
    const Event& event = log.entries()[number - log.first_number()];
    if (!event.pod.empty()) continue;  // Events about single pods would flood the server's log.
    const std::string_view subject = event.deployment.empty() ? event.node : short_key(event.deployment);
    spdlog::info("{} {}{}{}", name_of(event.type), subject, subject.empty() ? "" : ": ", printable(event.message));
  }
  if (!readers_.empty() && first < log.next_number()) send(text_from(first));
}

std::string EventFeed::text_from(std::uint64_t first) const {
  const BoundedLog<Event>& log = activity_.events();
  std::string text;
  for (std::uint64_t number = first; number < log.next_number(); ++number) {
    text += fmt::format("id: {}\ndata: {}\n\n", number,
                        dump(event_view(number, log.entries()[number - log.first_number()])));
  }
  return text;
}

void EventFeed::send(const std::string& text) {
  std::erase_if(readers_, [](const auto& reader) { return !reader->is_open(); });
  for (const auto& reader : readers_) reader->write(text);
}

void EventFeed::keep_alive() {
  send(":\n\n");
  keep_alive_.set(15s, [this] { keep_alive(); });
}

}  // namespace berth
