// The functions that read something from outside the template: variables, secrets and services.

#include <algorithm>
#include <tuple>

#include "model/text.h"
#include "templates/functions.h"

namespace berth::templates {
namespace {

/// Only the first input that is lacking is named.
void wait_for(const Call& call, InputKind kind, std::string_view name) {
  std::string& waits_for = call.runtime.rendering.waits_for;
  if (!waits_for.empty()) return;
  const std::string_view noun = kind == InputKind::Service ? "service" : "secret";
  if (kind == InputKind::Services)
    waits_for = "the list of services";
  else if (kind == InputKind::Routes)
    waits_for = "the list of routes";
  else if (name.empty())
    waits_for = "the list of secrets";
  else if (std::ranges::any_of(call.arguments, &Value::is_secret))
    waits_for = fmt::format("a {} whose name is computed", noun);
  else
    waits_for = fmt::format("the {} {}", kind == InputKind::Secrets ? "secrets under" : noun, quote(name));
}

/// Gives an empty input, and waits, until the server has answered.
const Input& read_input(const Call& call, InputKind kind, std::string_view name) {
  constexpr std::size_t kLongestInputName = 1024;
  static const Input unanswered;
  if (name.size() > kLongestInputName) call.fail("the name is longer than the limit of 1,024 bytes");
  const Context& context = call.runtime.context;
  const InputKey key{kind, std::string(name), context.project};
  std::set<InputKey>& used = call.runtime.rendering.used;
  if (used.size() == kMostInputs && !used.contains(key)) past_limit("reads more than the limit of 256 inputs");
  used.insert(key);
  const Input* input = context.find ? context.find(key) : nullptr;
  if (input == nullptr)
    wait_for(call, kind, name);
  else
    call.allowance.take_steps(input->addresses.size() + input->secrets.size() + input->routes.size());
  return input ? *input : unanswered;
}

/// Nil if it is not set. Any variable may hold a secret, but for those that describe the pod.
Value environment_value(const Call& call) {
  const std::string name(call.text(0));
  const auto found = call.runtime.context.env.find(name);
  if (found == call.runtime.context.env.end()) return {};
  const bool describes_pod = (name.starts_with("NOMAD_") || name.starts_with("BERTH_")) && !name.ends_with("TOKEN");
  return make_text(call.allowance, found->second).secret_if(!describes_pod);
}

Value or_else(const Value& value, std::string_view otherwise, const Call& call) {
  return value.is_nil() ? make_text(call.allowance, otherwise) : value;
}

Value required_environment(const Call& call) {
  Value value = environment_value(call);
  if (!value.is_true())
    call.fail(fmt::format("{} is empty or not set", call[0].is_secret() ? "the variable" : quote(call.text(0))));
  return value;
}

/// The first argument, without a leading slash, an @datacenter or an @namespace.
std::string_view path_argument(const Call& call) {
  std::string_view path = call.size() > 0 ? call.text(0) : "";
  if (path.starts_with('/')) path.remove_prefix(1);
  return path.substr(0, path.find('@'));
}

/// Nil if there is none.
Value secret_value(const Call& call) {
  const std::string path(path_argument(call));
  if (path.empty()) return {};
  const auto& secrets = read_input(call, InputKind::Secret, path).secrets;
  const auto found = secrets.find(path);
  return found == secrets.end() ? Value() : make_text(call.allowance, found->second).secret_if(true);
}

Value required_secret(const Call& call) {
  const Value value = secret_value(call);
  if (value.is_nil() && !path_argument(call).empty()) wait_for(call, InputKind::Secret, path_argument(call));
  return or_else(value, "", call);
}

Value secret_or_default(const Call& call) {
  const Value value = secret_value(call);
  return value.is_true() ? value : make_text(call.allowance, call.text(1));
}

template <bool kWholeTree, bool kWaitsIfEmpty>
Value secret_pairs(const Call& call) {
  List pairs;
  if (call.text(0).empty()) return Value(pairs);
  const std::string_view prefix = path_argument(call);
  for (const auto& [path, value] : read_input(call, InputKind::Secrets, prefix).secrets) {
    if (!path.starts_with(prefix)) continue;
    const auto key = std::string_view(path).substr(std::min(path.find_first_not_of('/', prefix.size()), path.size()));
    if (key.empty() || (!kWholeTree && key.find('/') != std::string_view::npos)) continue;
    append(call.allowance, pairs,
           make_record(call.allowance, {{"Path", make_text(call.allowance, path)},
                                        {"Key", make_text(call.allowance, key)},
                                        {"Value", make_text(call.allowance, value)}}));
  }
  if (kWaitsIfEmpty && pairs.empty()) wait_for(call, InputKind::Secrets, prefix);
  return Value(std::move(pairs)).secret_if(true);
}

/// A Nomad variable is a folder of secrets, and its items are those directly inside.
template <bool kWaitsIfEmpty>
Value nomad_variable(const Call& call) {
  const auto item = [&](std::string_view key, std::string_view text) {
    const Value value = make_text(call.allowance, text);
    return make_record(call.allowance, {{"Key", make_text(call.allowance, key)}, {"Value", value}}, value);
  };
  std::string_view folder = path_argument(call);
  if (folder.ends_with('/')) folder.remove_suffix(1);
  Object variable{
      .absent = item("", ""), .kind = Object::Kind::NomadVariable, .label = make_text(call.allowance, folder)};
  if (folder.empty()) return Value(std::move(variable));
  const std::string prefix = std::string(folder) + '/';
  for (const auto& [path, value] : read_input(call, InputKind::Secrets, prefix).secrets) {
    if (!path.starts_with(prefix) || path.find('/', prefix.size()) != std::string::npos) continue;
    const auto key = std::string_view(path).substr(prefix.size());
    put(call.allowance, variable.entries, key, item(key, value));
  }
  if (kWaitsIfEmpty && variable.entries.empty()) wait_for(call, InputKind::Secrets, prefix);
  return Value(std::move(variable)).secret_if(true);
}

template <bool kWaitsIfEmpty>
Value nomad_variable_list(const Call& call) {
  const std::string_view prefix = path_argument(call);
  std::set<std::string_view> folders;
  for (const auto& secret : read_input(call, InputKind::Secrets, prefix).secrets) {
    const std::string_view path = secret.first;
    const std::size_t slash = path.rfind('/');
    if (slash != std::string_view::npos && slash >= prefix.size() && path.starts_with(prefix))
      folders.insert(path.substr(0, slash));
  }
  if (kWaitsIfEmpty && folders.empty()) wait_for(call, InputKind::Secrets, prefix);
  List all;
  for (const auto folder : folders)
    append(call.allowance, all, variable_metadata(call.allowance, make_text(call.allowance, folder)));
  return Value(std::move(all));
}

/// Removes the mark and what follows it from the text, and gives what followed.
std::string_view take_suffix(std::string_view& text, char mark) {
  const std::size_t at = text.find(mark);
  if (at == std::string_view::npos) return {};
  return std::exchange(text, text.substr(0, at)).substr(at + 1);
}

Value sorted_tags(Allowance& allowance, const ServiceAddress& address) {
  allowance.take_steps(address.tags.size());
  List tags;
  for (const auto tag : std::multiset<std::string_view>(address.tags.begin(), address.tags.end()))
    append(allowance, tags, make_text(allowance, tag));
  return Value(std::move(tags));
}

/// The addresses for `[tag.]name`, in the order of node and pod.
std::vector<const ServiceAddress*> find_addresses(const Call& call, std::string_view query,
                                                  std::string_view datacenter) {
  std::vector<const ServiceAddress*> found;
  const std::size_t dot = query.rfind('.');
  const std::string_view name = query.substr(dot + 1);
  if (name.empty()) return found;
  for (const ServiceAddress& address : read_input(call, InputKind::Service, name).addresses) {
    call.allowance.take_steps(address.tags.size());
    const bool tagged = dot == std::string_view::npos || std::ranges::count(address.tags, query.substr(0, dot)) > 0;
    if (tagged && (datacenter.empty() || address.datacenter == datacenter)) found.push_back(&address);
  }
  std::ranges::sort(found, {}, [](const ServiceAddress* each) { return std::tie(each->node, each->pod, each->port); });
  return found;
}

Value service_records(const Call& call, const std::vector<const ServiceAddress*>& addresses) {
  const auto text = [&](std::string_view value) { return make_text(call.allowance, value); };
  const Value no_metadata(Object{.absent = text("")});
  List records;
  for (const ServiceAddress* each : addresses) {
    append(call.allowance, records,
           make_record(call.allowance, {
                                           {"ID", text(fmt::format("{}-{}-{}", each->pod, each->name, each->port))},
                                           {"Name", text(each->name)},
                                           {"Node", text(each->node)},
                                           {"Address", text(each->host)},
                                           {"Port", Value(std::int64_t{each->port})},
                                           {"Datacenter", text(each->datacenter)},
                                           {"Tags", sorted_tags(call.allowance, *each)},
                                           {"JobID", text(each->project)},
                                           {"AllocID", text(each->pod)},
                                           {"Job", text(each->project)},
                                           {"NodeID", text(each->node)},
                                           {"NodeAddress", text(each->host)},
                                           {"Status", text("passing")},
                                           {"NodeMeta", no_metadata},
                                           {"ServiceMeta", no_metadata},
                                       }));
  }
  return Value(std::move(records));
}

/// `[tag.]name[@datacenter][~near][|filter]`. Only healthy addresses are known, so a filter keeps all or none.
Value consul_service(const Call& call) {
  std::string_view query = call.text(0);
  const std::string_view written_filter = take_suffix(query, '|');
  const std::string_view filter = call.size() > 1 ? call.text(1) : written_filter;
  call.allowance.take_steps(filter.size());
  bool wants_healthy = filter.empty();
  for (const std::string& state : split(filter, ',')) {
    if (state == "any" || state == "passing")
      wants_healthy = true;
    else if (state != "warning" && state != "critical" && state != "maintenance")
      call.fail("the filter must be any, passing, warning, critical or maintenance");
  }
  take_suffix(query, '~');
  const std::string_view datacenter = take_suffix(query, '@');
  auto addresses = find_addresses(call, query, datacenter);
  if (!wants_healthy) addresses.clear();
  return service_records(call, addresses);
}

/// With a count and a key, it chooses by rendezvous hashing: an address that comes or goes changes few choices.
Value nomad_service(const Call& call) {
  if (call.size() == 2) call.fail("expected a name, or a count, a key and a name");
  std::string_view query = call.text(call.size() - 1);
  take_suffix(query, '@');  // A region, of which Berth has one.
  auto addresses = find_addresses(call, query, {});
  if (call.size() == 1) return service_records(call, addresses);
  std::multimap<std::string, const ServiceAddress*> ranked;
  for (const ServiceAddress* each : addresses) {
    call.allowance.take_reading(call.text(1));
    ranked.emplace(sha256_hex(fmt::format("{}|{}|{}|{}", call.text(1), each->pod, each->host, each->port)), each);
  }
  addresses.clear();
  for (const auto& entry : ranked)
    if (addresses.size() < call.count(0)) addresses.push_back(entry.second);
  return service_records(call, addresses);
}

Value service_names(const Call& call) {
  std::map<std::string_view, const ServiceAddress*> by_name;
  for (const ServiceAddress& each : read_input(call, InputKind::Services, "").addresses) by_name[each.name] = &each;
  List records;
  for (const auto& [name, each] : by_name)
    append(call.allowance, records,
           make_record(call.allowance,
                       {{"Name", make_text(call.allowance, name)}, {"Tags", sorted_tags(call.allowance, *each)}}));
  return Value(std::move(records));
}

Value public_routes(const Call& call) {
  const auto text = [&](std::string_view value) { return make_text(call.allowance, value); };
  List records;
  for (const ServedRoute& route : read_input(call, InputKind::Routes, "").routes) {
    std::vector<const ServiceAddress*> addresses(route.addresses.size());
    std::ranges::transform(route.addresses, addresses.begin(), [](const ServiceAddress& each) { return &each; });
    append(call.allowance, records,
           make_record(call.allowance, {{"Name", text(route.name)},
                                        {"Host", text(route.host)},
                                        {"Path", text(route.path)},
                                        {"HTTPS", Value(route.https)},
                                        {"Project", text(route.project)},
                                        {"Services", service_records(call, addresses)}}));
  }
  return Value(std::move(records));
}

}  // namespace

std::vector<Function> input_functions() {
  return {
      {"env", 1, 1, [](const Call& c) { return or_else(environment_value(c), "", c); }},
      {"mustEnv", 1, 1, required_environment},
      {"envOrDefault", 2, 2, [](const Call& c) { return or_else(environment_value(c), c.text(1), c); }},
      {"key", 1, 1, required_secret},
      {"keyOrDefault", 2, 2, secret_or_default},
      {"keyExists", 1, 1, [](const Call& c) { return Value(!secret_value(c).is_nil()); }},
      {"ls", 1, 1, secret_pairs<false, false>},
      {"safeLs", 1, 1, secret_pairs<false, true>},
      {"tree", 1, 1, secret_pairs<true, false>},
      {"safeTree", 1, 1, secret_pairs<true, true>},
      {"nomadVar", 1, 1, nomad_variable<true>},
      {"nomadVarExists", 1, 1, [](const Call& c) { return Value(nomad_variable<false>(c).is_true()); }},
      {"nomadVarList", 0, 1, nomad_variable_list<false>},
      {"nomadVarListSafe", 0, 1, nomad_variable_list<true>},
      {"service", 1, 2, consul_service},
      {"services", 0, 1, service_names},
      {"routes", 0, 0, public_routes},
      {"nomadService", 1, 3, nomad_service},
      {"nomadServices", 0, 1, service_names},
  };
}

}  // namespace berth::templates
