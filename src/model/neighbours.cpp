#include "model/neighbours.h"

#include <algorithm>

#include "model/text.h"

namespace berth {
std::string describe(const PodSelector& selector) {
  std::string text = selector.deployments.empty() && selector.labels.empty() ? "all pods" : "the pods";
  if (!selector.deployments.empty()) text += " of " + join(selector.deployments, " or ");
  if (!selector.labels.empty()) text += " with " + describe(selector.labels);
  if (std::ranges::count(selector.projects, kEveryProject) > 0) return text + " in any project";
  return selector.projects.empty() ? text : text + " in " + join(selector.projects, " or ");
}

}  // namespace berth
