#include <future>
#include <thread>

#include "cli/client/client.h"
#include "cli/commands/commands.h"
#include "cli/terminal/output.h"
#include "cli/terminal/terminal.h"
#include "formats/document/reader.h"
#include "model/text.h"

namespace berth::cli {
namespace {

constexpr std::size_t kMostFollowed = 100;
/// A line that grows past this is printed in parts.
constexpr std::size_t kLongestLine = 1 << 20;
constexpr Duration kLookForPodsEvery = 1s;

/// Prints one pod's output by whole lines, so that those of several pods do not mix.
class LinePrinter {
 public:
  LinePrinter(const Arguments& arguments, std::string pod, bool named)
      : json_(arguments.json()),
        raw_(arguments.has("--raw")),
        pod_(std::move(pod)),
        prefix_(named ? pod_ + " | " : "") {}

  void take(std::string_view data) {
    for (std::size_t end = 0; (end = data.find('\n')) != std::string_view::npos; data.remove_prefix(end + 1)) {
      line_ += data.substr(0, end);
      print();
    }
    line_ += data;
    if (line_.size() > kLongestLine) print();
  }
  void finish() {
    if (!line_.empty()) print();
  }

 private:
  void print() {
    if (line_.ends_with('\r') && !raw_) line_.pop_back();
    fmt::print("{}\n", json_ ? printable_json(dump({{"pod", pod_}, {"line", line_}}))
                             : prefix_ + (raw_ ? line_ : escaped(line_)));
    line_.clear();
  }

  /// Spells out control characters, except for tabs, which are safe.
  static std::string escaped(std::string_view line) {
    std::string shown;
    for (std::size_t tab = 0; (tab = line.find('\t')) != std::string_view::npos; line.remove_prefix(tab + 1))
      shown += printable(line.substr(0, tab)) + '\t';
    return shown + printable(line);
  }

  bool json_;
  bool raw_;
  std::string pod_;
  std::string prefix_;
  std::string line_;
};

/// `tail` is empty for the whole log. It is set to 0 once anything is printed, so that a retry prints nothing twice.
Result<> print_log(const Arguments& arguments, const std::string& pod, bool named, std::string& tail) {
  Client::Query query;
  if (arguments.has("--follow")) query["follow"] = "true";
  if (arguments.has("--task")) query["task"] = arguments.get("--task");
  if (!tail.empty()) query["tail"] = tail;
  LinePrinter printer(arguments, pod, named);
  auto printed = Client(arguments).follow({"pods", pod, "logs"}, query, [&](std::string_view data) {
    tail = "0";
    printer.take(data);
  });
  printer.finish();
  return printed;
}

Result<> print_log(const Arguments& arguments, const std::string& pod, bool named) {
  std::string tail = arguments.get("--tail");
  return print_log(arguments, pod, named, tail);
}

/// Tries again for as long as the pod is live and its node or the server is out of reach.
void follow_pod(const Arguments& arguments, const std::string& pod, std::string tail) {
  for (bool told = false;; std::this_thread::sleep_for(kLookForPodsEvery)) {
    const auto printed = print_log(arguments, pod, true, tail);
    if (printed) return;
    if (!std::exchange(told, true)) warn(pod + ": " + printed.error().message);
    const auto view = Client(arguments).get({"pods", pod});
    if (printed.error().code != ErrorCode::Unavailable || !view || view->at("state") == "Failed") return;
  }
}

/// The ids of the deployment's pods that have a node.
Result<std::vector<std::string>> pods_of(const Arguments& arguments) {
  return Client(arguments).get({"pods"}, {{"deployment", arguments.get("NAME")}}).map([](const Json& list) {
    std::vector<std::string> pods;
    for (const Json& pod : list) {
      if (pod.at("state") != "Pending") pods.push_back(text(pod.at("id")));
    }
    return pods;
  });
}

Result<int> print_each(const Arguments& arguments, const std::vector<std::string>& pods) {
  if (pods.empty())
    return fail(ErrorCode::NotFound, "{0} has no pod on a node; see `berth explain {0}`", arguments.get("NAME"));
  int status = kDone;
  for (const std::string& pod : pods) {
    const auto printed = print_log(arguments, pod, pods.size() > 1);
    if (!printed) complain(printed.error(), false);
    if (!printed) status = kFailed;
  }
  return status;
}

/// Follows each pod on a thread of its own, and takes up new pods as they come, until the deployment is removed.
Result<int> follow_all(const Arguments& arguments, Result<std::vector<std::string>> pods) {
  if (pods->size() > kMostFollowed)
    return invalid("{} has more than {} pods, which is the most that are followed at once; name one",
                   arguments.get("NAME"), kMostFollowed);
  std::map<std::string, std::future<void>> followers;
  for (bool later = false; pods; later = true) {
    std::erase_if(followers, [&](const auto& follower) {
      return std::ranges::count(*pods, follower.first) == 0 &&
             follower.second.wait_for(0s) == std::future_status::ready;
    });
    for (const std::string& pod : *pods) {
      if (followers.contains(pod) || followers.size() > 2 * kMostFollowed) continue;
      followers[pod] =
          std::async(std::launch::async, follow_pod, std::cref(arguments), pod, later ? "" : arguments.get("--tail"));
    }
    std::this_thread::sleep_for(kLookForPodsEvery);
    if (std::ferror(stdout) != 0) return kFailed;
    pods = pods_of(arguments);
  }
  return pods.error().code == ErrorCode::NotFound ? Result<int>(kDone) : propagate(pods);
}

Result<int> logs_command(const Arguments& arguments) {
  int tail = 0;
  const auto whole = [](const std::string& text) { return parse_whole(text, 0, std::numeric_limits<int>::max()); };
  if (const auto read = arguments.read("--tail", tail, whole); !read) return propagate(read);
  const std::string name = arguments.get("NAME");
  if (name.empty()) return invalid("name a pod or a deployment");
  auto pods = pods_of(arguments);
  if (pods) return arguments.has("--follow") ? follow_all(arguments, std::move(pods)) : print_each(arguments, *pods);
  if (pods.error().code != ErrorCode::NotFound) return propagate(pods);
  const auto pod = Client(arguments).get({"pods", name});
  if (!pod && pod.error().code != ErrorCode::NotFound) return propagate(pod);
  // A pod that no longer exists can be found only by its whole id.
  const auto printed = print_log(arguments, pod ? text(pod->at("id")) : name, false);
  if (!pod && !printed && printed.error().code == ErrorCode::NotFound) return no_deployment_or_pod(name);
  return printed.map([] { return kDone; });
}

}  // namespace

void add_logs_command(Commands& commands) {
  commands.push_back({"logs",
                      "Print what a pod, or each pod of a deployment, has written",
                      {argument("NAME", "A pod's id, or a deployment"),
                       flag("-f,--follow", "Keep printing new output"),
                       {"--tail", "N", "Only the last N lines of each pod"},
                       {"--task", "NAME", "That of one of the pod's tasks, in place of its main program's"},
                       flag("--raw", "Let control characters through, such as colours")},
                      logs_command});
}

}  // namespace berth::cli
