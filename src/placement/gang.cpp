#include "placement/gang.h"

#include <algorithm>
#include <map>

#include "model/text.h"
#include "placement/shortage.h"

namespace berth {
namespace {

const std::string& label_of(const Ranking& ranking) { return ranking.demand().pod.gang.value().within; }

}  // namespace

std::vector<NodeSet> gang_scopes(const Ranking& ranking, std::size_t size) {
  const Fleet& fleet = ranking.fleet();
  if (label_of(ranking).empty()) return {fleet.workers()};
  const LabelColumn& column = fleet.labels().column(label_of(ranking));
  std::map<std::string, std::pair<std::size_t, NodeSet>> by_value;
  ranking.filter().eligible().for_each([&](NodeId node) {
    if (column.of(node) == 0) return;
    auto& [room, nodes] = by_value[std::string(column.text(column.of(node)))];
    room += fleet.room_for_copies(node, ranking.demand().pod);
    nodes.set(node);
  });
  std::vector<std::pair<std::size_t, NodeSet>> sorted;
  sorted.reserve(by_value.size());
  for (auto& [value, scope] : by_value) sorted.push_back(std::move(scope));
  std::ranges::stable_sort(sorted, {}, [&](const auto& scope) {
    return std::pair(scope.first < size, scope.first < size ? size - scope.first : scope.first);
  });
  std::vector<NodeSet> scopes(sorted.size());
  std::ranges::transform(sorted, scopes.begin(), [](auto& scope) { return std::move(scope.second); });
  return scopes;
}

GangTrial::GangTrial(Ranking& ranking, const NodeSet& scope, std::size_t size)
    : ranking_(ranking),
      outside_(NodeSet::where(ranking.fleet().size(), [&](NodeId node) { return !scope.has(node); })),
      size_(size) {}

GangTrial::~GangTrial() {
  for (std::size_t i = 0; i < choices_.size(); ++i) {
    ranking_.fleet().reserve_on(choices_[i].node, ranking_.demand().pod, gpus_[i], -1);
    ranking_.count(choices_[i].node, -1);
  }
}

bool GangTrial::fill(bool explain) {
  Placer placer(ranking_, sampler_, size_ - choices_.size(), outside_);
  while (choices_.size() < size_) {
    std::optional<Choice> choice = placer.choose(explain);
    if (!choice) return false;
    gpus_.push_back(ranking_.reserve(choice->node));
    placer.placed(choice->node);
    choices_.push_back(std::move(*choice));
  }
  return true;
}

std::vector<Choice> place_gang(Ranking& ranking, std::size_t size, bool explain) {
  for (const NodeSet& scope : gang_scopes(ranking, size)) {
    if (GangTrial trial(ranking, scope, size); trial.fill(explain)) return trial.choices();
  }
  return {};
}

Shortage gang_shortage(Ranking& ranking, std::size_t size) {
  const std::vector<NodeSet> scopes = gang_scopes(ranking, size);
  const std::string& label = label_of(ranking);
  if (scopes.empty()) {
    if (ranking.filter().eligible().count() == 0) return find_shortage(ranking);
    return {{{"gang", static_cast<int>(ranking.filter().eligible().count())}},
            fmt::format("no node that it may use has the label {}, within which its gang must lie", quote(label)),
            "gang"};
  }
  GangTrial trial(ranking, scopes.front(), size);
  if (trial.fill()) return {{}, "waits for its whole gang to be able to start"};
  Shortage shortage = find_shortage(ranking, scopes.front());
  shortage.message = fmt::format("its gang of {} starts together, and {} has room for {}; for the next, {}", size,
                                 label.empty() ? "the cluster" : "the emptiest " + printable(label),
                                 trial.choices().size(), shortage.message);
  shortage.summary.clear();
  if (!trial.choices().empty()) {
    shortage.remedy =
        fmt::format("It would start with its replicas lowered from {} to {}.", size, trial.choices().size());
  }
  return shortage;
}

}  // namespace berth
