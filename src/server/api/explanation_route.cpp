#include <algorithm>
#include <ranges>

#include "control/requests/lookup.h"
#include "control/requests/summary.h"
#include "formats/output/write_shortage.h"
#include "formats/spec/write.h"
#include "server/api/route.h"
#include "server/api/views.h"

namespace berth {
namespace {

Reply get_explanation(Call& call) {
  const auto found = call.pod();
  if (!found) return propagate(found);
  const Pod& pod = **found;
  PodViews view(call.cluster);
  Json answer{
      {"pod", view(pod)}, {"decision", nullptr}, {"explanation", nullptr}, {"recorded", false}, {"pending", nullptr}};
  if (pod.pending()) {
    answer["pending"] =
        write_shortage(PendingReasons(call.cluster, call.cluster.deployment(pod.deployment)).with_remedy(pod));
    return json_response(answer);
  }

  const auto& oldest_first = call.committer.activity().history().entries();
  const auto history = oldest_first | std::views::reverse;
  const auto placed_it = [&, name = pod.name()](const Decision& d) { return d.pod == name && d.node == pod.node; };
  const auto decision = std::ranges::find_if(history, placed_it);
  if (decision != history.end()) answer["decision"] = decision_view(*decision);
  const bool recorded = decision != history.end() && !decision->explanation.ranked.empty();
  answer["recorded"] = recorded;
  if (auto explanation = recorded ? decision->explanation : rank_afresh(call.cluster, pod)) {
    // A pod that waited for its room has two decisions, and the first is the one that chose the node.
    if (recorded) explanation->why = std::ranges::find_if(oldest_first, placed_it)->explanation.why;
    answer["explanation"] = write_explanation(*explanation);
  }
  return json_response(answer);
}

}  // namespace

void add_explanation_route(std::vector<Route>& routes) {
  routes.push_back({"GET", "pods/*/explain", {}, get_explanation});
}

}  // namespace berth
