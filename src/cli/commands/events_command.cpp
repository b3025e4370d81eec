#include "cli/client/client.h"
#include "cli/commands/commands.h"
#include "cli/reports/listings.h"
#include "cli/terminal/output.h"
#include "formats/document/reader.h"
#include "model/text.h"

namespace berth::cli {
namespace {

bool is_about(const Json& event, const std::string& name) {
  if (name.empty() || event.value("node", "") == name || event.value("pod", "") == name) return true;
  return event.contains("deployment") && (event.at("deployment") == name || full_name(event, "deployment") == name);
}

/// The events so far. With a name, all are fetched, since the last few of a busy cluster may have none about it.
Result<Json> past_events(const Arguments& arguments) {
  int tail = std::numeric_limits<int>::max();
  const auto whole = [](const std::string& text) { return parse_whole(text, 0, std::numeric_limits<int>::max()); };
  if (const auto read = arguments.read("--tail", tail, whole); !read) return propagate(read);
  const std::string name = arguments.get("NAME");
  Client::Query query{{"follow", "false"}};
  if (name.empty()) query["tail"] = std::to_string(tail);
  return Client(arguments).get({"events"}, query).map([&](const Json& all) {
    Json some = Json::array();
    std::ranges::copy_if(all, std::back_inserter(some), [&](const Json& event) { return is_about(event, name); });
    if (std::ssize(some) > tail) some.erase(some.begin(), some.end() - tail);
    return some;
  });
}

Result<int> events_command(const Arguments& arguments) {
  if (!arguments.has("--follow"))
    return print_result(arguments, past_events(arguments),
                        [](const Json& events) { std::ranges::for_each(events, show_event); });

  const std::string name = arguments.get("NAME");
  Client::Query query;
  if (arguments.has("--tail")) query["tail"] = arguments.get("--tail");
  std::uint64_t first = 0;
  // With a name, the stream has every event, and is shown from the first of the tail.
  if (!name.empty() && arguments.has("--tail") && arguments.get("--tail") != "0") {
    const auto past = past_events(arguments);
    if (!past) return propagate(past);
    if (!past->empty()) first = past->front().at("id");
    query.clear();
  }
  const auto is_wanted = [&](const Json& event) { return event.at("id") >= first && is_about(event, name); };
  std::string unread;
  const auto followed = Client(arguments).follow({"events"}, query, [&](std::string_view data) {
    unread += data;
    const std::size_t whole = unread.rfind('\n') + 1;
    for (const std::string& line : split(std::string_view(unread).substr(0, whole), '\n')) {
      if (!line.starts_with("data: ")) continue;
      const Json event = parse_or_discard(line.substr(6));
      if (!is_wanted(event)) continue;
      if (arguments.json()) {
        fmt::print("{}\n", printable_json(line.substr(6)));
      } else {
        show_event(event);
      }
    }
    unread.erase(0, whole);
  });
  return followed.and_then(
      []() -> Result<int> { return fail(ErrorCode::Unavailable, "the server closed the stream of events"); });
}

}  // namespace

void add_events_command(Commands& commands) {
  commands.push_back({"events",
                      "List what has happened, and why",
                      {argument("NAME", "Only those about this deployment, pod or node", Parameter::Use::Optional),
                       flag("-f,--follow", "Keep printing new events"),
                       {"--tail", "N", "Only the last N of them"}},
                      events_command});
}

}  // namespace berth::cli
