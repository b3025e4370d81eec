#include <gtest/gtest.h>

#include <map>
#include <set>

#include "model/text.h"
#include "server/api/deployment_state.h"
#include "server/api/route_table.h"
#include "server/assets.h"

// The OpenAPI description against the server's own tables. tests/e2e/test_description.py holds it to real answers.
namespace berth {
namespace {

using NameSet = std::set<std::string>;
/// The query parameters of each operation, by its method and path.
using Operations = std::map<std::string, NameSet>;

class ApiDescription : public testing::Test {
 protected:
  [[nodiscard]] NameSet query_parameters(const Json& holder) const {
    NameSet found;
    for (Json parameter : holder.value("parameters", Json::array())) {
      if (parameter.contains("$ref"))
        parameter = document.at(Json::json_pointer(parameter.at("$ref").get<std::string>().substr(1)));
      if (parameter.at("in") == "query") found.insert(parameter.at("name").get<std::string>());
    }
    return found;
  }

  [[nodiscard]] Operations described_operations() const {
    Operations operations;
    for (const auto& path : document.at("paths").items()) {
      std::string pattern;
      for (const std::string& segment : split(path.key(), '/'))
        pattern += segment.starts_with('{') ? "/*" : '/' + segment;
      for (const auto& operation : path.value().items()) {
        if (!operation.value().contains("responses")) continue;
        NameSet& parameters = operations[operation.key() + ' ' + pattern] = query_parameters(path.value());
        parameters.merge(query_parameters(operation.value()));
      }
    }
    return operations;
  }

  template <class Enum>
  void expect_names(const std::string& schema) const {
    const Json& listed = document.at(Json::json_pointer("/components/schemas/" + schema + "/enum"));
    EXPECT_EQ(listed.get<NameSet>(), NameSet(kNames<Enum>.begin(), kNames<Enum>.end())) << schema;
  }

  const Json document = Json::parse(assets::openapi());
};

TEST_F(ApiDescription, HasJustTheRoutesAndParametersOfTheServer) {
  // These three are answered before the table is consulted.
  Operations served{{"get /health", {}}, {"get /metrics", {}}, {"get /api/v1/agent", {}}};
  for (const Route& route : route_table({}, {}, {}))
    served[lower(route.method) + " /api/v1/" + route.path] = NameSet(route.parameters.begin(), route.parameters.end());

  EXPECT_EQ(described_operations(), served);
}

TEST_F(ApiDescription, ListsEveryStateAndTypeOfEvent) {
  expect_names<EventType>("EventType");
  expect_names<Cause>("Cause");
  expect_names<PodState>("PodState");
  expect_names<Rollout>("Rollout");
  expect_names<Role>("Role");
  expect_names<NodeStatus>("NodeStatus");
  expect_names<Scheduling>("Scheduling");
  expect_names<VolumeState>("VolumeState");
  expect_names<Mode>("Mode");
  expect_names<AuditOutcome>("AuditOutcome");
  expect_names<Privilege>("Privilege");
  expect_names<Kind>("DeploymentStatus/properties/kind");
  expect_names<DeploymentOutcome>("DeploymentStatus/properties/outcome");
}

}  // namespace
}  // namespace berth
