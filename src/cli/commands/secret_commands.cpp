#include "cli/client/client.h"
#include "cli/commands/commands.h"
#include "cli/terminal/output.h"
#include "cli/terminal/prompt.h"
#include "cli/terminal/terminal.h"
#include "formats/keys/parse_names.h"
#include "model/text.h"

namespace berth::cli {
namespace {

struct SecretName {
  std::string variable;
  Client::Query query;
};

Result<SecretName> secret_named(const Arguments& arguments) {
  const std::string given = arguments.get("NAME");
  const std::string name = given.substr(0, given.find('='));
  const std::string project = name == name_in(name) ? arguments.get("--project") : std::string(project_in(name));
  return parse_secret_name(name_in(name)).map([&](std::string variable) {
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
  return print_result(
      arguments, Client(arguments).call("PUT", {"secrets", name->variable}, body, name->query), [](const Json& secret) {
        say("{} is set", title_of(secret));
        if (!secret.at("used_by").empty())
          say("  running pods keep the old value until they start again; `berth restart` renews {}", users_of(secret));
      });
}

Result<int> secret_list_command(const Arguments& arguments) {
  return print_result(arguments, Client(arguments).get({"secrets"}), [](const Json& list) {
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
  return print_result(arguments, removed, [](const Json& secret) { say("{} removed", title_of(secret)); });
}

}  // namespace

void add_secret_commands(Commands& commands) {
  const Parameter name = argument(
      "NAME", "The variable that it sets; as project/NAME, for that project only; or project/A/PATH, for templates");
  const Parameter project{"--project", "NAME", "For this project only"};
  commands.push_back({"secret", "Keep values for the `secrets` of deployments"});
  commands.push_back(
      {"secret set",
       "Set a secret",
       {name, argument("VALUE", "Default: standard input, which other users cannot see", Parameter::Use::Optional),
        project},
       secret_set_command});
  commands.push_back({"secret list", "List the secrets, without their values", {}, secret_list_command});
  commands.push_back({"secret rm",
                      "Remove a secret",
                      {argument("NAME", name.help, Parameter::Use::Each), project},
                      secret_remove_command});
}

}  // namespace berth::cli
