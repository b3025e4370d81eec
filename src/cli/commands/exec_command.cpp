#include <poll.h>
#include <sys/ioctl.h>

#include <array>

#include "cli/client/client.h"
#include "cli/commands/commands.h"
#include "cli/terminal/output.h"
#include "cli/terminal/raw_terminal.h"
#include "formats/base64.h"
#include "formats/codec/codec.h"
#include "model/protocol.h"
#include "model/text.h"
#include "net/web_socket.h"

namespace berth::cli {
namespace {

constexpr Duration kSizeCheckInterval = 200ms;
constexpr std::size_t kInputBlock = 32 << 10;

/// Joins this program's standard streams to a command in a pod.
class RemoteCommand {
 public:
  RemoteCommand(const net::Address& server, const net::Request& request, ExecRequest start, bool sends_input)
      : sends_input_(sends_input), size_timer_(loop_) {
    const bool tty = start.tty;
    socket_ = net::connect_web_socket(loop_, server, request,
                                      {[this](const std::string& text) { receive(text); },
                                       [this](const std::string& cause) {
                                         finish(fail(ErrorCode::Unavailable, "the session was cut off: {}", cause));
                                       }},
                                      [this](const net::Response& response) { finish(refusal_in(response)); });
    // With a terminal, the end of the input would be typed as a key.
    ExecMessage first{.start = std::move(start), .input_closed = !sends_input && !tty};
    if (tty) add_size(first);
    socket_->send(encode(first));
    if (tty) follow_size();
    if (tty && sends_input) raw_.emplace();
    loop_.on_interrupt([this] { finish(invalid("interrupted; the command is killed")); });
  }

  /// Returns the command's exit status.
  Result<int> run() {
    send_input();
    loop_.run();
    return outcome_;
  }

 private:
  /// Returns whether the terminal's size has changed.
  bool add_size(ExecMessage& message) {
    winsize size{};
    ioctl(isatty(STDOUT_FILENO) == 1 ? STDOUT_FILENO : STDIN_FILENO, TIOCGWINSZ, &size);
    message.rows = size.ws_row;
    message.columns = size.ws_col;
    return std::exchange(size_, {message.rows, message.columns}) != std::pair(message.rows, message.columns);
  }

  void follow_size() {
    if (ExecMessage message; add_size(message)) socket_->send(encode(message));
    size_timer_.set(kSizeCheckInterval, [this] { follow_size(); });
  }

  /// A file is always ready, and is the one kind of input that the loop cannot wait for.
  void send_input() {
    input_watch_.reset();
    while (sends_input_ && in_flight_ + kInputBlock <= kExecWindow) {
      if (pollfd input{STDIN_FILENO, POLLIN}; poll(&input, 1, 0) == 0) {
        input_watch_.emplace(loop_, STDIN_FILENO, [this] { send_input(); });
        return;
      }
      std::array<char, kInputBlock> block;
      const auto count = static_cast<std::size_t>(std::max<ssize_t>(0, read(STDIN_FILENO, block.data(), block.size())));
      sends_input_ = count > 0;
      in_flight_ += count;
      socket_->send(encode(ExecMessage{.input = to_base64({block.data(), count}), .input_closed = count == 0}));
    }
  }

  void receive(const std::string& text) {
    // A server that passes the session on to its leader tells of a refusal as it would tell an agent.
    if (const std::string refusal = decode<FromServer>(text).value_or(FromServer()).refused; !refusal.empty())
      return finish(fail(ErrorCode::Unauthorized, "{}", printable(refusal)));
    const Result<ExecMessage> message = decode<ExecMessage>(text);
    if (!message) return finish(propagate(message));
    const std::size_t printed = print(stdout, message->output) + print(stderr, message->errors);
    if (printed > 0) socket_->send(encode(ExecMessage{.taken = printed}));
    if (message->status) return finish(*message->status);
    if (!message->error.empty()) return finish(invalid("{}", printable(message->error)));
    in_flight_ -= std::min(in_flight_, message->taken);
    if (message->taken > 0) send_input();
  }

  static std::size_t print(std::FILE* stream, const std::string& base64) {
    const std::string bytes = from_base64(base64);
    std::ignore = std::fwrite(bytes.data(), 1, bytes.size(), stream);
    std::ignore = std::fflush(stream);
    return bytes.size();
  }

  void finish(Result<int> outcome) {
    outcome_ = std::move(outcome);
    socket_->close();
    loop_.stop();
  }

  net::Loop loop_;
  std::shared_ptr<net::WebSocket> socket_;
  bool sends_input_;
  /// The bytes of input that the pod has yet to take.
  std::size_t in_flight_ = 0;
  std::pair<int, int> size_;
  net::Timer size_timer_;
  std::optional<net::Watch> input_watch_;
  std::optional<RawTerminal> raw_;
  Result<int> outcome_;
};

/// The pod that the name means: itself, or a running pod of the deployment, with the lowest replica.
Result<std::string> pod_named(const Client& client, const std::string& name, const std::string& task) {
  const Result<Json> pods = client.get({"pods"}, {{"deployment", name}});
  if (!pods && pods.error().code != ErrorCode::NotFound) return propagate(pods);
  if (pods) {
    const auto running = std::ranges::find_if(*pods, [&](const Json& pod) {
      const auto is_it = [&](const Json& each) { return each.at("name") == task && each.at("state") == "Running"; };
      return pod.at("state") == "Running" || std::ranges::any_of(pod.value("tasks", Json::array()), is_it);
    });
    if (running != pods->end()) return text(running->at("id"));
    return fail(ErrorCode::Conflict, "{0} has no running pod; `berth pods {0}` says why", printable(name));
  }
  const Result<Json> pod = client.get({"pods", name});
  if (!pod && pod.error().code == ErrorCode::NotFound) return no_deployment_or_pod(name);
  return pod.map([](const Json& found) { return text(found.at("id")); });
}

Result<int> exec_command(const Arguments& arguments) {
  const ExecRequest start{arguments.all("--"), arguments.get("--task"), arguments.has("--tty")};
  if (start.command.empty()) return invalid("give the command after --, as in `berth exec web -- ls`");
  if (arguments.get("POD").empty()) return invalid("name a pod or a deployment");
  const Client client(arguments);
  const auto target =
      pod_named(client, arguments.get("POD"), arguments.get("--task")).and_then([&](const std::string& pod) {
        return client.prepare_web_socket({"pods", pod, "exec"});
      });
  if (!target) return propagate(target);
  return RemoteCommand(target->first, target->second, start, arguments.has("--stdin")).run();
}

}  // namespace

void add_exec_command(Commands& commands) {
  commands.push_back({"exec",
                      "Run the command after -- inside a pod, and exit with its status",
                      {argument("POD", "A pod's id, or a deployment for its first running pod"),
                       flag("-i,--stdin", "Pass standard input on"),
                       flag("-t,--tty", "Give the command a terminal"),
                       {"--task", "NAME", "Run it in one of the pod's tasks"}},
                      exec_command});
}

}  // namespace berth::cli
