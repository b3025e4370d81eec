#include "control/state/node_table.h"

#include <utility>

namespace berth {
namespace {

/// A failure signal below this can no longer tell two nodes apart.
constexpr double kFaded = 1e-9;

bool describe_other_machines(const Node& a, const Node& b) {
  return a.reported != b.reported || a.relabelled != b.relabelled;
}

}  // namespace

bool differ_for_placement(const Node& a, const Node& b) {
  return describe_other_machines(a, b) || a.status != b.status || a.scheduling != b.scheduling;
}

bool only_closes(const Node& before, const Node& after) {
  if (describe_other_machines(before, after)) return false;
  return after.status != NodeStatus::Ready ||
         (before.status == NodeStatus::Ready && after.scheduling != Scheduling::Open);
}

const NodeEntry* NodeTable::find(const std::string& name) const {
  const auto* found = find_in(by_name_, name);
  return found == nullptr ? nullptr : found->get();
}

const NodeEntry* NodeTable::find(const std::string& name, NodeId& hint) const {
  if (hint < by_id_.size() && by_id_[hint] != nullptr && by_id_[hint]->name() == name) return by_id_[hint];
  const NodeEntry* found = find(name);
  if (found != nullptr) hint = found->id;
  return found;
}

const Node* NodeTable::find_record(const std::string& name) const {
  const NodeEntry* entry = find(name);
  return entry == nullptr ? nullptr : &entry->record;
}

std::vector<const NodeEntry*> NodeTable::in_order_of_name() {
  std::vector<const NodeEntry*> all;
  all.reserve(size());
  for (const NodeId id : fleet_.by_name()) all.push_back(by_id_[id]);
  return all;
}

Fleet& NodeTable::fleet() {
  if (std::exchange(failing_as_of_, now_) == now_) return fleet_;
  std::erase_if(failing_, [&](NodeId id) {
    const double signal = by_id_[id]->record.failures.at(now_);
    fleet_.set_failure(id, signal < kFaded ? 0 : signal);
    return signal < kFaded;
  });
  return fleet_;
}

void NodeTable::set_used(NodeId id, const Resources& used) {
  by_id_[id]->used = used;
  fleet_.set_used(id, mode_.counted_use(used));
}

void NodeTable::set(const std::string& name, Node* node) {
  std::unique_ptr<NodeEntry>& entry = by_name_[name];
  if (entry) by_agent_.erase(entry->record.agent);
  set_member(draining_, name, node != nullptr && node->scheduling == Scheduling::Draining);
  if (node == nullptr) {
    fleet_.remove(entry->id);
    failing_.erase(entry->id);
    last_found_ = by_id_[entry->id] = nullptr;
    by_name_.erase(name);
    return;
  }
  by_agent_[node->agent] = name;
  if (entry) {
    const Node before = std::exchange(entry->record, std::move(*node));
    return update_fleet(*entry, &before);
  }
  const NodeId id = fleet_.add(node->machine());
  entry = std::make_unique<NodeEntry>(NodeEntry{.id = id, .record = std::move(*node), .contact = {.heard = now_}});
  by_id_.resize(fleet_.size());
  by_id_[id] = entry.get();
  update_fleet(*entry, nullptr);
}

void NodeTable::update_fleet(const NodeEntry& entry, const Node* before) {
  const Node& node = entry.record;
  fleet_.reserve(entry.id, {}, node.other_pods - (before == nullptr ? 0 : before->other_pods));
  if (before == nullptr ? node.failures.sum > 0 : node.failures != before->failures) {
    failing_.insert(entry.id);
    fleet_.set_failure(entry.id, node.failures.at(now_));
  }
  if (before != nullptr && describe_other_machines(node, *before)) fleet_.describe(entry.id, node.machine());
  fleet_.set_availability(entry.id, mode_.availability_of(node));
}

}  // namespace berth
