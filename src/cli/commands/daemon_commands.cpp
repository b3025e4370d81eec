#include <malloc.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <csignal>

#include "agent/agent.h"
#include "cli/client/login.h"
#include "cli/commands/commands.h"
#include "cli/environment.h"
#include "cli/options/engine_options.h"
#include "cli/options/machine_options.h"
#include "cli/options/server_options.h"
#include "cli/terminal/terminal.h"
#include "model/text.h"
#include "server/server.h"

namespace berth::cli {
namespace {

/// Raises the limit on open files: a server holds some for each agent, and an agent for each pod.
void allow_many_files() {
  rlimit files{};
  if (::getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);
}

void prepare_to_serve() {
  allow_many_files();
  spdlog::set_default_logger(spdlog::stderr_color_mt("berth"));
  spdlog::set_pattern("%Y-%m-%d %T %^%l%$ %v");
  // A write that a closed socket or a size limit refuses is an error to handle, and no reason to die.
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
}

/// Before this is called, a signal ends the program at once, so that a wait during start-up can be interrupted.
void stop_on_interrupt(net::Loop& loop) {
  loop.on_interrupt([&loop] {
    spdlog::info("stopping; pods keep running");
    loop.stop();
  });
}

void print_welcome(const Server& server, const ServerOptions& options) {
  const std::string url = server.address().url();
  const std::string directory = std::filesystem::absolute(options.data_dir).string();
  say("Berth {} is listening on {}, in {} mode. Its data is in {}.", BERTH_VERSION, url, name_of(options.mode),
      options.etcd ? "etcd, under " + options.etcd->prefix : directory);
  if (!options.restore.empty())
    say("It was restored from {}; leave out --restore from now on.", options.restore.string());
  if (options.data_dir != default_directory("server") || server.address().tls)
    say("To use it:      export BERTH_ADDR={} BERTH_TOKEN=$(cat {}/admin.token)", url, directory);
  if (options.mode == Mode::Master) say("To add a node:  berth agent --join {} --token {}", url, server.join_token());
  say("Dashboard:      {}/ (sign in with the text of {}/admin.token)", url, directory);
  std::ignore = std::fflush(stdout);
}

/// Runs an agent until it is interrupted, refused or removed.
Result<int> run_agent(net::Loop& loop, AgentOptions options, const std::function<void()>& on_start = {}) {
  Result<> outcome;
  options.on_done = [&](Result<> result) {
    outcome = std::move(result);
    loop.stop();
  };
  const auto agent = Agent::start(loop, std::move(options));
  if (!agent) return propagate(agent);
  if (on_start) on_start();
  loop.run();
  return outcome.map([] { return kDone; });
}

Result<int> server_command(const Arguments& arguments) {
  const auto options = chosen_server_options(arguments);
  if (!options) return propagate(options);
  net::Loop loop;
  prepare_to_serve();
  // Left to itself, the allocator would keep up to 64 MiB that it no longer uses, for each thread.
  mallopt(M_MMAP_THRESHOLD, limits::kMebibyte);
  mallopt(M_TRIM_THRESHOLD, limits::kMebibyte);
  const auto engine = chosen_engine(arguments);
  if (!engine) return propagate(engine);
  const auto server = Server::start(loop, *options);
  if (!server) return propagate(server);
  stop_on_interrupt(loop);
  // A server on etcd needs an agent of its own only if pods or volumes are left from when it ran alone.
  if (options->etcd && !holds_pods_or_volumes(options->data_dir / "agent")) {
    print_welcome(**server, *options);
    loop.run();
    return kDone;
  }
  return run_agent(loop,
                   {{(*server)->local_address()},
                    (*server)->local_token(),
                    options->data_dir / "agent",
                    options->machine,
                    {},
                    *engine,
                    chosen_budgets(arguments),
                    chosen_host_volumes(arguments).value_or(HostVolumes())},
                   [&] { print_welcome(**server, *options); });
}

Result<int> agent_command(const Arguments& arguments) {
  AgentOptions options{.token = std::string(trim(arguments.get("--token", environment("BERTH_TOKEN"))))};
  if (options.token.empty() || printable(options.token) != options.token) {
    return invalid("--token: give the join token, which is in join.token in the server's data directory");
  }
  auto servers = servers_of({arguments.get("--join"), options.token});
  if (!servers) return propagate(servers);
  options.servers = std::move(*servers);
  const auto is_file_name = [](const std::string& name) { return name.find('/') == std::string::npos; };
  if (!is_file_name(arguments.get("--name"))) return invalid("--name: cannot hold a slash");
  options.data_dir = arguments.get(
      "--data-dir", default_directory(arguments.has("--name") ? "agent-" + arguments.get("--name") : "agent"));
  auto machine = chosen_machine(arguments, options.data_dir);
  if (!machine) return propagate(machine);
  options.machine = std::move(*machine);

  net::Loop loop;
  prepare_to_serve();
  stop_on_interrupt(loop);
  const auto engine = chosen_engine(arguments);
  if (!engine) return propagate(engine);
  options.engine = *engine;
  options.budgets = chosen_budgets(arguments);
  options.host_volumes = chosen_host_volumes(arguments).value_or(HostVolumes());
  return run_agent(loop, std::move(options));
}

}  // namespace

void add_daemon_commands(Commands& commands) {
  const auto with_machine = [](std::vector<Parameter> own) {
    std::ranges::move(machine_parameters(), std::back_inserter(own));
    std::ranges::move(engine_parameters(), std::back_inserter(own));
    return own;
  };
  commands.push_back(
      {"server", "Run a server",
       with_machine(
           {{"--mode", "MODE", "single (default) runs every pod here; master runs them on agents"},
            {"--listen", "HOST:PORT", "Default 127.0.0.1:6470; :6470 is every interface, with TLS"},
            {"--tls-cert", "FILE", "A certificate in PEM, in place of the one that the server makes"},
            {"--tls-key", "FILE", "Its key"},
            {"--restore", "FILE", "Make the cluster from a backup"},
            {"--store", "etcd://H:P,H:P", "Share the cluster with other servers through etcd; /PREFIX may follow"},
            {"--etcd-ca", "FILE", "Reach etcd over TLS, and verify it with this authority"},
            {"--etcd-cert", "FILE", "A client certificate for etcd"},
            {"--etcd-key", "FILE", "Its key"},
            {"--secret-key", "FILE", "The key of the secrets (default: secret.key in the data directory)"},
            {"--data-dir", "DIR", "Default ~/.local/share/berth/server"},
            {"--config", "FILE", "A configuration file"}}),
       server_command, false});
  commands.push_back(
      {"agent", "Run pods on this machine for a server",
       with_machine({{"--join", "URL[,URL]", "The server, or each of several", Parameter::Use::Required},
                     {"--token", "TOKEN", "The join token; else BERTH_TOKEN"},
                     {"--name", "NAME", "The node's name (default: the host name)"},
                     {"--data-dir", "DIR", "Default ~/.local/share/berth/agent, or agent-NAME with --name"}}),
       agent_command, false});
}

}  // namespace berth::cli
