#include "cli/client/client.h"
#include "cli/commands/commands.h"
#include "cli/reports/listings.h"
#include "cli/terminal/output.h"
#include "model/text.h"

namespace berth::cli {
namespace {

bool is_about(const Json& event, const std::string& name) {
  if (name.empty() || event.value("node", "") == name || event.value("pod", "") == name) return true;
  return event.contains("deployment") && (event.at("deployment") == name || qualified(event, "deployment") == name);
}

Result<int> events_command(const Arguments& arguments) {
  const auto is_wanted = [&](const Json& event) { return is_about(event, arguments.get("NAME")); };
  Client::Query query;
  if (arguments.has("--tail")) query["tail"] = arguments.get("--tail");
  if (!arguments.has("--follow")) {
    query["follow"] = "false";
    const auto wanted = Client(arguments).get({"events"}, query).map([&](const Json& all) {
      Json some = Json::array();
      std::ranges::copy_if(all, std::back_inserter(some), is_wanted);
      return some;
    });
    return print_result(arguments, wanted, [](const Json& events) { std::ranges::for_each(events, show_event); });
  }
  std::string unread;
  const auto followed = Client(arguments).follow({"events"}, query, [&](std::string_view data) {
    unread += data;
    const std::size_t whole = unread.rfind('\n') + 1;
    for (const std::string& line : split(std::string_view(unread).substr(0, whole), '\n')) {
      if (!line.starts_with("data: ")) continue;
      const Json event = parse_or_discard(line.substr(6));
      if (!is_wanted(event)) continue;
      if (arguments.json()) {
        fmt::print("{}\n", line.substr(6));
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
                       {"--tail", "N", "Only among the last N"}},
                      events_command});
}

}  // namespace berth::cli
