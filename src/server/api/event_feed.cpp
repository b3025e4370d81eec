#include "server/api/event_feed.h"

#include <spdlog/spdlog.h>

#include "model/text.h"
#include "server/api/views.h"

namespace berth {

bool reads_events(const net::Request& request) {
  return request.method == "GET" && std::ranges::equal(request.path, names("api", "v1", "events"));
}

bool EventFilter::allows(const Event& event) const {
  const auto is_deployment = [&](const std::string& name) {
    return event.deployment == name || name_in(event.deployment) == name;
  };
  return is_within(event.deployment, project) && (deployment.empty() || is_deployment(deployment)) &&
         (pod.empty() || event.pod == pod) && (node.empty() || event.node == node) &&
         (about.empty() || is_deployment(about) || event.pod == about || event.node == about);
}

Result<> EventFeed::serve(const std::shared_ptr<net::Exchange>& exchange, Call& call) {
  constexpr int kAll = std::numeric_limits<int>::max();
  const BoundedLog<Event>& log = activity_.events();
  const EventFilter filter{call.query("deployment"), call.query("pod"), call.query("node"), call.query("about"),
                           call.bearer.project};
  const auto tail = call.request.query.contains("tail") ? parse_whole(call.query("tail"), 0, kAll) : kAll;
  if (!tail) return invalid("tail: {}", tail.error().message);
  Numbers numbers;
  if (const auto seen = call.request.headers.find("last-event-id"); seen != call.request.headers.end()) {
    numbers = numbers_from(static_cast<std::uint64_t>(to_integer(seen->second).value_or(0)) + 1, filter);
  } else {
    numbers = numbers_from(0, filter, *tail);
  }

  if (call.request.query.contains("follow") && !call.flag("follow")) {
    Reply head = call.list(std::move(numbers), [&log](std::uint64_t number) {
      const Event* event = log.find(number);
      return event == nullptr ? Json() : event_view(number, *event);
    });
    if (!head) return propagate(head);
    replies_.send(exchange, call.bearer, std::move(*head), std::move(call.sliced));
    return {};
  }
  const auto& reader = readers_[filter].emplace_back(exchange->stream(
      {200, {{"content-type", "text/event-stream"}, {"cache-control", "no-cache"}}, ":\n\n" + text_of(numbers)}));
  call.keyring.close_on_revocation(call.bearer, reader);
  return {};
}

void EventFeed::publish(std::uint64_t first) {
  const BoundedLog<Event>& log = activity_.events();
  first = std::max(first, log.first_number());
  for (std::uint64_t number = first; number < log.next_number(); ++number) {
    const Event& event = *log.find(number);
    if (!event.pod.empty()) continue;  // Events about single pods would flood the server's log.
    const std::string_view subject = event.deployment.empty() ? event.node : short_key(event.deployment);
    spdlog::info("{} {}{}{}", name_of(event.type), subject, subject.empty() ? "" : ": ", printable(event.message));
  }
  if (first >= log.next_number()) return;
  drop_closed_readers();
  for (const auto& [filter, readers] : readers_) {
    const std::string text = text_of(numbers_from(first, filter));
    for (const auto& reader : readers) reader->write(text);
  }
}

EventFeed::Numbers EventFeed::numbers_from(std::uint64_t first, const EventFilter& filter, std::size_t most) const {
  const BoundedLog<Event>& log = activity_.events();
  Numbers numbers;
  for (std::uint64_t end = log.next_number(); end > std::max(first, log.first_number()) && numbers.size() < most;
       --end) {
    if (filter.allows(*log.find(end - 1))) numbers.push_back(end - 1);
  }
  std::ranges::reverse(numbers);
  return numbers;
}

std::string EventFeed::text_of(const Numbers& numbers) const {
  std::string text;
  for (const std::uint64_t number : numbers)
    text += fmt::format("id: {}\ndata: {}\n\n", number, dump(event_view(number, *activity_.events().find(number))));
  return text;
}

void EventFeed::drop_closed_readers() {
  for (auto& [filter, readers] : readers_)
    std::erase_if(readers, [](const auto& reader) { return !reader->is_open(); });
  std::erase_if(readers_, [](const auto& entry) { return entry.second.empty(); });
}

void EventFeed::keep_alive() {
  drop_closed_readers();
  for (const auto& [filter, readers] : readers_) {
    for (const auto& reader : readers) reader->write(":\n\n");
  }
  keep_alive_.set(5s, [this] { keep_alive(); });
}

}  // namespace berth
