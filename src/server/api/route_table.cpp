#include "server/api/route_table.h"

namespace berth {

std::vector<Route> route_table(Route::StreamHandler events, Route::StreamHandler logs, Route::StreamHandler exec) {
  std::vector<Route> routes{
      {.method = "GET",
       .path = "events",
       .parameters = {"follow", "tail", "deployment", "pod", "node", "about", "limit", "offset"},
       .serve = std::move(events)},
      {.method = "GET", .path = "pods/*/logs", .parameters = {"follow", "tail", "task"}, .serve = std::move(logs)},
      {.method = "GET", .path = "pods/*/exec", .trait = Route::RunsCommands, .serve = std::move(exec)},
  };
  for (const auto add :
       {add_deployment_routes, add_pod_routes, add_explanation_route, add_node_routes, add_cluster_routes,
        add_config_routes, add_service_routes, add_public_routes, add_queue_routes, add_secret_routes, add_token_routes,
        add_history_routes, add_audit_route, add_description_route})
    add(routes);
  return routes;
}

}  // namespace berth
