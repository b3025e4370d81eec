#include <ranges>

#include "control/requests/lookup.h"
#include "control/requests/summary.h"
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
    const Shortage shortage = view.why_pending(pod);
    answer["pending"] = {{"reasons", shortage.reasons}, {"message", shortage.message}};
    return json_response(answer);
  }

  const auto history = call.committer.activity().history().entries() | std::views::reverse;
  const auto decision = std::ranges::find_if(
      history, [&, name = pod.name()](const Decision& d) { return d.pod == name && d.node == pod.node; });
  if (decision != history.end()) answer["decision"] = decision_view(*decision);
  const bool recorded = decision != history.end() && !decision->explanation.ranked.empty();
  answer["recorded"] = recorded;
  if (const auto explanation = recorded ? decision->explanation : rank_afresh(call.cluster, pod)) {
    answer["explanation"] = write_explanation(*explanation);
  }
  return json_response(answer);
}

}  // namespace

void add_explanation_route(std::vector<Route>& routes) {
  routes.push_back({"GET", "pods/*/explain", {}, get_explanation});
}

}  // namespace berth
