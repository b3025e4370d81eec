#include "templates/functions.h"

#include <algorithm>
#include <cstring>

#include "model/text.h"

namespace berth::templates {
namespace {

struct Refusal {
  std::string_view reason;
  std::vector<std::string_view> names;
};

const std::vector<Refusal>& refusals() {
  static const std::vector<Refusal> all = {
      {"a template cannot read the host", {"file", "sockaddr", "sprig_env", "sprig_expandenv", "sprig_getHostByName"}},
      {"a template cannot write to the host", {"writeToFile"}},
      {"a template cannot run a program", {"plugin", "call"}},
      {"a template cannot read the clock", {"timestamp", "sprig_now", "sprig_date", "sprig_ago"}},
      {"a template must give the same text each time", {"sprig_uuidv4", "sprig_randAlphaNum", "sprig_randInt"}},
      {"it needs Vault; read a secret of Berth's with key or nomadVar", {"secret", "secrets", "pkiCert"}},
      {"it needs Consul Connect", {"caLeaf", "caRoots", "connect"}},
      {"it needs Consul's catalog",
       {"node", "nodes", "datacenters", "partitions", "peerings", "exportedServices", "importedServices", "byMeta"}},
  };
  return all;
}

const std::map<std::string_view, Function>& functions_by_name() {
  static const auto all = [] {
    std::map<std::string_view, Function> table;
    for (const auto group : {builtin_functions, collection_functions, encoding_functions, input_functions,
                             number_functions, text_functions})
      for (const Function& function : group()) table.emplace(function.name, function);
    return table;
  }();
  return all;
}

}  // namespace

const Function& function_named(std::string_view name) {
  const auto& table = functions_by_name();
  if (const auto found = table.find(name); found != table.end()) return found->second;
  for (const Refusal& refusal : refusals())
    if (std::ranges::count(refusal.names, name) > 0)
      fault("the function {} is refused: {}", quote(name), refusal.reason);
  std::vector<std::string_view> known;
  known.reserve(table.size());
  for (const auto& entry : table) known.push_back(entry.first);
  constexpr std::size_t kLongestName = 64;
  fault("unknown function {}{}", quote(name), suggestion(name.substr(0, kLongestName), known));
}

Value invoke(const Function& function, const List& arguments, Runtime& runtime, bool is_method) {
  const std::size_t given = arguments.size() - (is_method ? 1 : 0);
  if (given < function.least_arguments || given > function.most_arguments) {
    const bool few = given < function.least_arguments;
    const char* bound = function.least_arguments == function.most_arguments ? "" : few ? "at least " : "at most ";
    const auto wanted = static_cast<std::int64_t>(few ? function.least_arguments : function.most_arguments);
    fault("{} takes {}{}, not {}", function.name, bound, counted(wanted, "argument"), given);
  }
  bool secret = false;
  for (const Value& argument : arguments) {
    if (argument.text()) runtime.allowance.take_reading(*argument.text());
    secret = secret || argument.is_secret();
  }
  Value result = function.run({function.name, arguments, runtime, runtime.allowance}).secret_if(secret);
  runtime.has_seen_secret = runtime.has_seen_secret || result.is_secret();
  return result;
}

std::string_view Call::text(std::size_t index) const {
  if (!arguments[index].text()) wrong_type(index, "a string");
  return *arguments[index].text();
}

std::int64_t Call::integer(std::size_t index) const {
  if (!arguments[index].integer()) wrong_type(index, "an integer");
  return *arguments[index].integer();
}

std::size_t Call::count(std::size_t index) const {
  if (integer(index) < 0) fail("a count or position cannot be negative");
  return static_cast<std::size_t>(integer(index));
}

const List& Call::list(std::size_t index) const {
  static const List empty;
  if (arguments[index].is_nil()) return empty;
  if (!arguments[index].list()) wrong_type(index, "a list");
  return *arguments[index].list();
}

const Map& Call::map(std::size_t index) const {
  if (!arguments[index].map()) wrong_type(index, "a map");
  return *arguments[index].map();
}

void Call::wrong_type(std::size_t index, std::string_view wanted) const {
  fault("{}: expected {}, not {}", name, wanted, arguments[index].type());
}

void Call::fail(std::string_view cause) const { fault("{}: {}", name, cause); }

std::size_t find_text(std::string_view text, std::string_view part, std::size_t start) {
  if (part.empty()) return start;
  if (text.size() - start < part.size()) return std::string_view::npos;
  const void* found = memmem(text.data() + start, text.size() - start, part.data(), part.size());
  return found ? static_cast<std::size_t>(static_cast<const char*>(found) - text.data()) : std::string_view::npos;
}

}  // namespace berth::templates
