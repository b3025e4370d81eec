#include "cli/client/client.h"
#include "cli/client/login.h"
#include "cli/commands/commands.h"
#include "cli/environment.h"
#include "cli/terminal/output.h"
#include "cli/terminal/prompt.h"
#include "cli/terminal/terminal.h"
#include "formats/keys/parse_names.h"
#include "model/quantity.h"
#include "model/text.h"

namespace berth::cli {
namespace {

/// The token alone goes to standard output, for a script to take.
void show_token(const Json& token) {
  if (!token.contains("token")) return say("The token {} is revoked", text(token.at("id")));
  print_line(text(token.at("token")));
  std::ignore = std::fflush(stdout);
  if (token.at("created").is_null()) {
    fmt::print(stderr, "It replaces {}, and the old one no longer works.{}\n", text(token.at("name")),
               token.at("role") == "join" ? " Nodes that have joined stay." : "");
  } else {
    fmt::print(
        stderr, "This {} token is not shown again. Its id is {}.{}\n", text(token.at("role")), text(token.at("id")),
        token.value("expires", Json()).is_null() ? "" : " It expires at " + clock_time(token.at("expires")) + " UTC.");
  }
}

Result<int> token_create_command(const Arguments& arguments) {
  if (arguments.has("--read-only") && arguments.has("--role")) return invalid("give --role or --read-only, not both");
  Json body{{"role", arguments.get("--role", arguments.has("--read-only") ? "read" : "admin")}};
  Duration life{};
  std::string project;
  const Result<> sound = arguments.read("--expires", life, parse_duration).and_then([&] {
    return arguments.read("--project", project, parse_dns_name);
  });
  if (!sound) return propagate(sound);
  for (const std::string key : {"name", "project", "expires"}) {
    if (arguments.has("--" + key)) body[key] = arguments.get("--" + key);
  }
  return print_result(arguments, Client(arguments).post({"tokens"}, body), show_token);
}

Result<int> token_list_command(const Arguments& arguments) {
  return print_result(arguments, Client(arguments).get({"tokens"}), [](const Json& list) {
    Grid grid({"ID", "ROLE", "NAME", "CREATED (UTC)", "PROJECT", "EXPIRES (UTC)"});
    for (const Json& token : list) {
      const auto when = [&](const char* key) {
        return token.value(key, Json()).is_null() ? "-" : clock_time(token.at(key));
      };
      grid.add({text(token.at("id")), text(token.at("role")), text(token.at("name")), when("created"),
                text(token.value("project", Json())), when("expires")});
    }
    grid.print();
  });
}

Result<int> login_command(const Arguments& arguments) {
  Login login{arguments.get("URL", arguments.get("--addr", environment("BERTH_ADDR"))),
              arguments.get("--token", environment("BERTH_TOKEN"))};
  if (login.address.empty()) return invalid("give the server's address, as in `berth login https://HOST:6470`");
  login.token = trim(login.token.empty() ? read_hidden("Token: ") : login.token);
  if (login.token.empty()) return invalid("give a token, with --token or on standard input");
  const Arguments trial{{{"--addr", {login.address}}, {"--token", {login.token}}}};
  const auto saved = Client(trial).get({"status"}).and_then([&](const Json& status) {
    return save_login(login).map([&](const std::filesystem::path& file) {
      return Json{{"address", login.address}, {"cluster", status.at("cluster")}, {"file", file.string()}};
    });
  });
  return print_result(arguments, saved, [](const Json& done) {
    say("Logged in to {}; the token is saved in {}", text(done.at("address")), text(done.at("file")));
  });
}

}  // namespace

void add_token_commands(Commands& commands) {
  commands.push_back({"token", "Give and take away access"});
  commands.push_back({"token create",
                      "Make a token, and print it once",
                      {{"--role", "ROLE", "admin (default), deploy, read, or join, which replaces the join token"},
                       flag("--read-only", "The same as --role read"),
                       {"--name", "NAME", "What to call it in the list, in events and in the audit"},
                       {"--project", "NAME", "The only project that a deploy or a read token sees"},
                       {"--expires", "DURATION", "How long it works, such as 90d (default: until it is revoked)"}},
                      token_create_command});
  commands.push_back({"token list", "List the tokens, without their secrets", {}, token_list_command});
  commands.push_back({"token revoke",
                      "Revoke a token; `admin` and `join` are replaced",
                      {argument("ID", "Their ids or names", Parameter::Use::Each)},
                      [](const Arguments& a) {
                        return print_result(a, Client(a).call("DELETE", {"tokens", a.get("ID")}, {}, {}), show_token);
                      }});
  commands.push_back({"login",
                      "Save a server's address and a token, which is asked for unless given",
                      {argument("URL", "The server", Parameter::Use::Optional)},
                      login_command});
}

}  // namespace berth::cli
