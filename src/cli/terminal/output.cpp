#include "cli/terminal/output.h"

#include "model/text.h"

namespace berth::cli {

Result<int> print_result(const Arguments& arguments, const Result<Json>& reply,
                         const std::function<void(const Json&)>& show) {
  if (!reply) return propagate(reply);
  if (arguments.json()) {
    print_json(*reply);
  } else {
    show(*reply);
  }
  return kDone;
}

void print_json(const Json& value) { fmt::print("{}\n", printable_json(dump(value, 2))); }

std::string text(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.is_null() ? "-" : dump(value);
}

std::string qualified(const Json& view, const char* member) {
  const std::string project = text(view.at("project"));
  return (project == "default" ? "" : project + '/') + text(view.at(member));
}

std::string full_name(const Json& view, const char* member) {
  return text(view.at("project")) + '/' + text(view.at(member));
}

bool is_closed_master(const Json& node) {
  return node.at("role") == "master" && node.at("scheduling") == "open" && !node.value("takes_pods", true);
}

std::string scheduling_of(const Json& node) { return is_closed_master(node) ? "closed" : text(node.at("scheduling")); }

std::string change_text(const Json& change) {
  const auto side = [](const Json& value) { return value.is_null() ? "(not set)" : dump(value); };
  return fmt::format("{}: {} -> {}", text(change.at("key")), side(change.at("from")), side(change.at("to")));
}

std::string clock_time(const Json& time) { return text(time).substr(0, 10) + ' ' + text(time).substr(11, 8); }

}  // namespace berth::cli
