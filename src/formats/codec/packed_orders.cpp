#include "formats/codec/packed_orders.h"

#include <algorithm>
#include <utility>

#include "model/text.h"

namespace berth {

void pack_templates(std::vector<PodOrder>& orders) {
  std::map<VersionKey, std::shared_ptr<const PodTemplate>> firsts;
  for (PodOrder& order : orders) {
    order.node.clear();
    // A deployment that is removed and deployed again counts its versions afresh, so the templates may differ.
    const auto [first, is_first] = firsts.try_emplace(version_key(order), order.pod);
    if (!is_first && (first->second == order.pod || *first->second == *order.pod)) order.pod.reset();
  }
}

Result<> restore_kept_orders(Assignment& assignment, std::vector<PodOrder> last) {
  std::vector<PodId> kept = std::exchange(assignment.kept, {});
  std::ranges::sort(kept);
  std::erase_if(last, [&](const PodOrder& order) { return !std::ranges::binary_search(kept, order.id); });
  if (last.size() != kept.size()) return invalid("its list keeps a pod that was not in its last");
  std::ranges::move(assignment.run, std::back_inserter(last));
  assignment.run = std::move(last);
  return {};
}

Result<> unpack_templates(std::vector<PodOrder>& orders, const TemplatesByPod& held) {
  std::map<VersionKey, std::shared_ptr<const PodTemplate>> shared;
  for (PodOrder& order : orders) {
    if (const auto own = held.find(order.id); !order.pod && own != held.end()) order.pod = own->second;
    if (order.pod) shared.try_emplace(version_key(order), order.pod);
  }
  for (PodOrder& order : orders) {
    if (!order.pod) order.pod = shared[version_key(order)];
    if (!order.pod) return invalid("the pod {} comes without a template", quote(order.name));
  }
  return {};
}

void unpack_values(std::vector<PodOrder>& orders) {
  std::map<VersionKey, const PodOrder*> firsts;
  const PodOrder* first_to_expand = nullptr;
  for (PodOrder& order : orders) {
    const auto [first, is_first] = firsts.try_emplace(version_key(order), &order);
    if (!is_first) order.secrets = first->second->secrets;
    if (!order.pod->reads_node()) continue;
    if (first_to_expand == nullptr) {
      first_to_expand = &order;
    } else {
      order.node = first_to_expand->node;
    }
  }
}

}  // namespace berth
