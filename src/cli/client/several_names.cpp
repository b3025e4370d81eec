#include "cli/client/several_names.h"

#include "cli/client/client.h"

namespace berth::cli {
namespace {

template <class PathOf>
Result<> find_all(const Arguments& arguments, const std::string& parameter, PathOf path_of) {
  for (const std::string& name : arguments.all(parameter)) {
    if (const Result<Json> found = Client(arguments).get(path_of(name)); !found)
      return fail(found.error().code, "nothing was changed: {}", found.error().message);
  }
  return {};
}

}  // namespace

Result<> find_all_deployments(const Arguments& arguments) {
  return find_all(arguments, "DEPLOYMENT", [](const std::string& name) { return deployment_path(name); });
}

Result<> find_all_nodes(const Arguments& arguments) {
  return find_all(arguments, "NODE", [](const std::string& name) { return Client::Path{"nodes", name}; });
}

Result<> find_all_pods(const Arguments& arguments) {
  return find_all(arguments, "POD", [](const std::string& name) { return Client::Path{"pods", name}; });
}

}  // namespace berth::cli
