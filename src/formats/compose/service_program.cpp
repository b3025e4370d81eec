// What a service's container runs, with what settings, and how it is checked.

#include <re2/re2.h>

#include <algorithm>

#include "formats/compose/extends.h"
#include "formats/compose/service.h"
#include "model/quantity.h"
#include "model/text.h"

namespace berth::compose {
namespace {

constexpr Fates kEnvFileKeys{"path required format"};
constexpr Fates kHealthcheckKeys{"test interval timeout retries start_period disable", "start_interval"};

Variables read_variables(Project& project, const Section& file, const Interpolator& with) {
  return file.attempt("path", [&](const Datum& path) {
    std::error_code ignored;
    const bool is_optional = file["required"] && !file.flag("required");
    if (is_optional && project.may_read_files() && !std::filesystem::exists(project.resolve(path.text()), ignored))
      return Variables();
    const std::string text = project.read_text(path.text());
    try {
      return parse_env_file(text, with, file.text("format") == "raw");
    } catch (hcl::Fault& fault) {
      fault.cause = fmt::format("{}, {}", quote(path.text()), fault.cause);
      throw;
    }
  });
}

/// The values of the files under the key, of which a later one overrides an earlier.
Datum::Map variables_in_files(Project& project, const Section& service, std::string_view key) {
  Datum::Map all;
  for (const Section& file : long_forms(service, key, kEnvFileKeys, [](const std::string& path) {
         return Datum::Map{{"path", path}};
       })) {
    Interpolator with = project.interpolator(file.offset());
    with.value_of = [&](const std::string& name) {
      const std::optional<std::string> value = project.variable(name);
      return value || !all.contains(name) ? value : all.at(name).text();
    };
    for (const auto& [name, value] : read_variables(project, file, with)) all[name] = text_at(file.offset(), value);
  }
  return all;
}

Datum words_in(const Section& keys, std::string_view key) {
  return keys.attempt(key, [](const Datum& value) {
    if (value.is_list()) return value;
    Datum::List words;
    for (std::string& word : split_command(value.text())) words.emplace_back(std::move(word));
    return Datum(std::move(words)).at(value.offset());
  });
}

void add_image(Service& service) {
  const Section& keys = service.keys;
  service.deployment["image"] = keys["image"];
  if (keys["image"]) {
    if (keys["build"]) keys.ignored("build");
  } else if (keys["build"]) {
    keys.unsupported("build",
                     fmt::format("Berth does not build images; give {} an `image` in a registry that the nodes reach, "
                                 "and run `docker compose build --push`",
                                 quote(service.name)));
    service.deployment["image"] = fmt::format("{}-{}", service.project.name(), made_dns_safe(service.name));
  } else {
    keys.problem("", fmt::format("{} needs an image", quote(service.name)));
    service.deployment["image"] = "missing";
  }
  const std::string policy = keys.text("pull_policy");
  if (policy == "always" || policy == "never") {
    service.deployment["pull"] = keys["pull_policy"];
  } else if (!policy.empty() && policy != "missing" && policy != "if_not_present") {
    keys.warning("pull_policy", "the image is pulled only where it is missing");
  }
}

Datum ulimits_of(const Section& keys) {
  const Section ulimits = keys.section("ulimits");
  Datum::Map limits = ulimits.members();
  for (auto& [name, limit] : limits) {
    if (!limit.is_map()) continue;
    const Section both = checked(ulimits, name, {"soft hard"});
    limit = text_at(both.offset(), both.text("soft") + ':' + both.text("hard"));
  }
  return limits;
}

Datum devices_of(const Section& keys) {
  Datum::List devices;
  for (const Section& device : long_forms(keys, "devices", {"source target permissions"}, [](const std::string& text) {
         return Datum::Map{{"source", text}};
       })) {
    const std::string text =
        fmt::format("{}:{}:{}", device.text("source"), device.text("target"), device.text("permissions"));
    if (text.starts_with('/')) {
      devices.push_back(text_at(device.offset(), join(split(text, ':'), ":")));
    } else {
      device.unsupported("", "must be a path of the host; ask for GPUs with `gpus`");
    }
  }
  return devices;
}

Datum with_empty_texts(Datum::Map pairs) {
  for (auto& [name, value] : pairs) value = value ? value : text_at(value.offset(), "");
  return pairs;
}

}  // namespace

Datum::Map environment_of(Project& project, const Section& service) {
  Datum::Map variables = variables_in_files(project, service, "env_file");
  for (const auto& [name, value] : pairs_in(service, "environment")) {
    const std::optional<std::string> inherited = value ? std::nullopt : project.variable(name);
    variables[name] = inherited ? text_at(value.offset(), *inherited) : value;
  }
  std::erase_if(variables, [](const auto& variable) { return !variable.second; });
  return variables;
}

void add_program(Service& service) {
  const Section& keys = service.keys;
  Datum::Map& deployment = service.deployment;
  add_image(service);
  const Datum entrypoint = words_in(keys, "entrypoint");
  const Datum command = words_in(keys, "command");
  if (!is_blank(entrypoint)) deployment["command"] = entrypoint;
  // An empty entrypoint takes away the image's.
  if (!is_blank(command)) deployment[entrypoint && is_blank(entrypoint) ? "command" : "args"] = command;
  if (entrypoint && is_blank(entrypoint) && is_blank(command))
    keys.unsupported("entrypoint", "is empty, and so needs a command");
  deployment["env"] = environment_of(service.project, keys);
  copy_duration(deployment, "stop_grace", keys, "stop_grace_period");
  if (const std::string signal = upper(keys.text("stop_signal")); !signal.empty())
    deployment["stop_signal"] =
        text_at(keys["stop_signal"].offset(), signal.starts_with("SIG") ? signal : "SIG" + signal);
  for (const char* key : {"tty", "stdin_open"}) {
    if (keys.flag(key))
      keys.warning(key, "the program gets no terminal and no input; `berth exec -it` runs one that does");
  }
}

void add_container_settings(Service& service) {
  const Section& keys = service.keys;
  Datum::Map& deployment = service.deployment;
  for (const char* key : {"hostname", "mac_address", "privileged", "read_only", "init", "cap_add", "cap_drop",
                          "security_opt", "tmpfs", "dns", "dns_search"}) {
    if (!is_blank(keys[key])) deployment[key] = keys[key];
  }
  if (!keys.text("user").empty()) deployment["user"] = keys["user"];
  if (!keys.text("working_dir").empty()) deployment["work_dir"] = keys["working_dir"];
  deployment["dns_options"] = keys["dns_opt"];
  copy_size(deployment, "shm_size", keys, "shm_size");
  deployment["ulimits"] = ulimits_of(keys);
  deployment["devices"] = devices_of(keys);
  deployment["sysctls"] = with_empty_texts(pairs_in(keys, "sysctls"));
  Datum::Map labels = pairs_in(keys, "labels");
  labels.merge(variables_in_files(service.project, keys, "label_file"));
  deployment["labels"] = with_empty_texts(std::move(labels));
}

void add_healthcheck(Service& service) {
  constexpr Duration kDefaultSpan = 30s;
  constexpr std::int64_t kDefaultRetries = 3;
  const Section check = checked(service.keys, "healthcheck", kHealthcheckKeys);
  const std::vector<std::string> test = check.texts("test");
  if (!check || check.flag("disable") || test == std::vector<std::string>{"NONE"}) return;
  if (test.empty()) return check.warning("", "has no test, and an image's own is not run");
  Datum command = check["test"];
  if (command.is_list()) {
    if (test.size() < 2 || (test[0] != "CMD" && test[0] != "CMD-SHELL"))
      return check.problem("test", "must be CMD or CMD-SHELL and then a command, or NONE");
    command = test[0] == "CMD" ? Datum(Datum::List(test.begin() + 1, test.end()))
                               : Datum(join(std::span(test).subspan(1), " "));
  }
  // A service's name leads only to healthy pods, so a check that uses it must reach this container by its host name.
  if (RE2::PartialMatch(join(test, " "), "(?://|@| )" + RE2::QuoteMeta(service.name) + "(?:[:/ ]|$)") &&
      service.keys.text("network_mode") != "host")
    service.deployment.emplace("hostname", service.name);
  const auto span = [&](std::string_view key) {
    const Duration written = check.duration(key).value_or(Duration::zero());
    return written == Duration::zero() ? kDefaultSpan : written;
  };
  const std::int64_t retries = check.whole("retries") > 0 ? *check.whole("retries") : kDefaultRetries;
  // Docker starts to count failures when the start period is over. Berth gives up then.
  constexpr std::int64_t kMostCountedRetries = 1000;
  const Duration start = check.duration("start_period").value_or(Duration::zero()) +
                         span("interval") * std::min(retries, kMostCountedRetries);
  service.deployment["healthcheck"] = Datum(Datum::Map{{"command", command.at(check["test"].offset())},
                                                       {"interval", spell(span("interval"))},
                                                       {"timeout", spell(span("timeout"))},
                                                       {"retries", std::to_string(retries)},
                                                       {"start_period", spell(start)}})
                                          .at(check.offset());
}

}  // namespace berth::compose
