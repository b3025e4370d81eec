#include <unistd.h>

#include <iostream>

#include "cli/client/client.h"
#include "cli/client/login.h"
#include "cli/options/environment.h"
#include "cli/terminal/present.h"
#include "cli/terminal/terminal.h"
#include "formats/spec/read_template.h"
#include "model/text.h"
#include "os/whole_file.h"

namespace berth::cli {
namespace {

/// Far more than the server takes, which says so.
constexpr std::size_t kMostRead = 128 << 10;

/// Typed unseen at a terminal; else all of standard input, less the line ending that `echo` or an editor adds.
std::string read_hidden(const std::string& prompt) {
  if (isatty(STDIN_FILENO) != 0) {
    const char* typed = getpass(prompt.c_str());
    return typed == nullptr ? "" : typed;
  }
  std::string text(kMostRead, '\0');
  text.resize(std::cin.read(text.data(), std::ssize(text)).gcount());
  if (text.ends_with('\n')) text.resize(text.size() - (text.ends_with("\r\n") ? 2 : 1));
  return text;
}

struct SecretName {
  std::string variable;
  Client::Query query;
};

Result<SecretName> secret_named(const Arguments& arguments) {
  const std::string given = arguments.get("NAME");
  const std::string name = given.substr(0, given.find('='));
  const std::string project = name == name_in(name) ? arguments.get("--project") : std::string(project_in(name));
  return parse_variable_name(name_in(name)).map([&](std::string variable) {
    return SecretName{std::move(variable), project.empty() ? Client::Query{} : Client::Query{{"project", project}}};
  });
}

std::string title_of(const Json& secret) {
  return (secret.at("project").is_null() ? "" : text(secret.at("project")) + '/') + text(secret.at("name"));
}

std::string users_of(const Json& secret) { return join(secret.at("used_by").get<std::vector<std::string>>(), ", "); }

Result<std::string> secret_value(const Arguments& arguments, const std::string& variable) {
  const std::string name = arguments.get("NAME");
  const std::size_t sign = name.find('=');
  if (sign != std::string::npos && arguments.has("VALUE")) return invalid("give the value once");
  if (sign != std::string::npos) return name.substr(sign + 1);
  if (arguments.get("VALUE", "-") != "-") return arguments.get("VALUE");
  std::string value = read_hidden(fmt::format("Value of {}: ", variable));
  if (value.empty()) return invalid("no value came on standard input; for an empty one, use {}=", variable);
  return value;
}

Result<int> secret_set_command(const Arguments& arguments) {
  const auto name = secret_named(arguments);
  const auto value = name.and_then([&](const SecretName& named) { return secret_value(arguments, named.variable); });
  if (!value) return propagate(value);
  const Json body{{"value", *value}};
  if (parse_or_discard(dump(body)) != body) return invalid("the value is not UTF-8 text; encode it first, with base64");
  return present(
      arguments, Client(arguments).call("PUT", {"secrets", name->variable}, body, name->query), [](const Json& secret) {
        say("{} is set", title_of(secret));
        if (!secret.at("used_by").empty())
          say("  running pods keep the old value until they start again; `berth restart` renews {}", users_of(secret));
      });
}

Result<int> secret_list_command(const Arguments& arguments) {
  return present(arguments, Client(arguments).get({"secrets"}), [](const Json& list) {
    if (list.empty()) return say("No secrets. Add one with `berth secret set NAME`.");
    Grid grid({"NAME", "UPDATED (UTC)", "USED BY"});
    for (const Json& secret : list) grid.add({title_of(secret), clock_time(secret.at("updated")), users_of(secret)});
    grid.print();
  });
}

Result<int> secret_remove_command(const Arguments& arguments) {
  const auto removed = secret_named(arguments).and_then([&](const SecretName& name) {
    return Client(arguments).call("DELETE", {"secrets", name.variable}, {}, name.query);
  });
  return present(arguments, removed, [](const Json& secret) { say("{} removed", title_of(secret)); });
}

/// The token alone goes to standard output, for a script to take.
void show_token(const Json& token) {
  if (!token.contains("token")) return say("The token {} is revoked", text(token.at("id")));
  print_line(text(token.at("token")));
  std::ignore = std::fflush(stdout);
  if (token.at("created").is_null()) {
    fmt::print(stderr, "It replaces {}, and the old one no longer works.{}\n", text(token.at("name")),
               token.at("role") == "join" ? " Nodes that have joined stay." : "");
  } else {
    fmt::print(stderr, "This {} token is not shown again. Its id is {}.\n", text(token.at("role")),
               text(token.at("id")));
  }
}

Result<int> token_create_command(const Arguments& arguments) {
  if (arguments.has("--read-only") && arguments.has("--role")) return invalid("give --role or --read-only, not both");
  Json body{{"role", arguments.get("--role", arguments.has("--read-only") ? "read" : "admin")}};
  if (arguments.has("--name")) body["name"] = arguments.get("--name");
  return present(arguments, Client(arguments).post({"tokens"}, body), show_token);
}

Result<int> token_list_command(const Arguments& arguments) {
  return present(arguments, Client(arguments).get({"tokens"}), [](const Json& list) {
    Grid grid({"ID", "ROLE", "NAME", "CREATED (UTC)"});
    for (const Json& token : list) {
      const Json& created = token.at("created");
      grid.add({text(token.at("id")), text(token.at("role")), text(token.at("name")),
                created.is_null() ? "-" : clock_time(created)});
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
  return present(arguments, saved, [](const Json& done) {
    say("Logged in to {}; the token is saved in {}", text(done.at("address")), text(done.at("file")));
  });
}

Result<int> backup_command(const Arguments& arguments) {
  const std::string file = arguments.get("FILE");
  std::string backup;
  const auto fetched =
      Client(arguments).follow({"cluster", "backup"}, {}, [&](std::string_view data) { backup += data; });
  if (!fetched) return propagate(fetched);
  if (file == "-") {
    fmt::print("{}", backup);
    return kDone;
  }
  if (std::filesystem::exists(file) && !std::filesystem::is_regular_file(file))
    return invalid("{}: is not a regular file; give a file's name, or - for standard output", printable(file));
  const auto written = replace_file(file, backup).map([&] { return Json{{"file", file}, {"bytes", backup.size()}}; });
  return present(arguments, written, [&](const Json& /*written*/) {
    say("Wrote {} ({}). It holds the cluster's tokens and keys, and no volume's data.", file,
        describe(Bytes{std::ssize(backup)}));
  });
}

}  // namespace

void add_trust_commands(Commands& commands) {
  const Parameter name = argument("NAME", "The variable that it sets; as project/NAME, for that project only");
  const Parameter project{"--project", "NAME", "For this project only"};
  commands.push_back({"secret", "Keep values for the `secrets` of deployments"});
  commands.push_back(
      {"secret set",
       "Set a secret",
       {name, argument("VALUE", "Default: standard input, which other users cannot see", Parameter::Use::Optional),
        project},
       secret_set_command});
  commands.push_back({"secret list", "List the secrets, without their values", {}, secret_list_command});
  commands.push_back({"secret rm", "Remove a secret", {name, project}, secret_remove_command});
  commands.push_back({"token", "Give and take away access"});
  commands.push_back({"token create",
                      "Make a token, and print it once",
                      {{"--role", "ROLE", "admin (default), read, or join, which replaces the join token"},
                       flag("--read-only", "The same as --role read"),
                       {"--name", "NAME", "What to call it in the list"}},
                      token_create_command});
  commands.push_back({"token list", "List the tokens, without their secrets", {}, token_list_command});
  commands.push_back({"token revoke",
                      "Revoke a token; `admin` and `join` are replaced",
                      {argument("ID", "Its id or its name")},
                      [](const Arguments& a) {
                        return present(a, Client(a).call("DELETE", {"tokens", a.get("ID")}, {}, {}), show_token);
                      }});
  commands.push_back({"login",
                      "Save a server's address and a token, which is asked for unless given",
                      {argument("URL", "The server", Parameter::Use::Optional)},
                      login_command});
  commands.push_back({"cluster backup",
                      "Save the cluster, with its tokens and keys, for `berth server --restore`",
                      {argument("FILE", "Where to; - is standard output")},
                      backup_command});
}

}  // namespace berth::cli
