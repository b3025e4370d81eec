#include "placement/narrator.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.h"
#include "placement/contrast.h"
#include "placement/shortage.h"

namespace berth {
namespace {

/// With more candidates than this, finding out which of them lack room would cost more than the choice did.
constexpr std::size_t kMostCandidatesExamined = 64;

/// At least `enough` of the nodes, or all if they are fewer. Counting a large set would take longer.
std::vector<NodeId> first_of(const NodeSet& nodes, std::size_t enough) {
  std::vector<NodeId> found;
  for (std::size_t block = 0; block < nodes.blocks() && found.size() < enough; ++block)
    for_each_bit(nodes.word(block), [&](unsigned bit) { found.push_back(static_cast<NodeId>(block * kBlock + bit)); });
  return found;
}

NodeGroup group_of(const NodeSet& nodes) {
  NodeGroup group;
  for (const NodeId node : first_of(nodes, NodeGroup::kMostNamed)) group.add(node);
  if (group.count >= NodeGroup::kMostNamed) group.count = nodes.count();
  return group;
}

/// Takes the nodes that are not `passing` out of `nodes`, and returns them.
NodeGroup rule_out(NodeSet& nodes, const NodeSet& passing) {
  NodeSet failing = nodes;
  failing.drop(passing);
  nodes.keep(passing);
  return group_of(failing);
}

std::string ruled_out(const Fleet& fleet, const NodeGroup& group, std::string_view fault) {
  return fmt::format("Ruled out: {} {} {}.", group.names(fleet), group.count == 1 ? "is" : "are", fault);
}

}  // namespace

Narrator::Narrator(const Ranking& ranking, const NodeSet& excluded) : ranking_(ranking) {
  note_hard_rules();
  note_excluded(excluded);
}

void Narrator::note_hard_rules() {
  const Fleet& fleet = ranking_.fleet();
  NodeSet left = fleet.workers();
  for (const Filter::Gate& gate : ranking_.filter().gates()) {
    const bool is_first = constant_.empty();
    const NodeGroup failing = rule_out(left, *gate.passing);
    if (failing.count == 0) continue;
    if (gate.refusal.check == Check::Constraint && is_first && first_of(left, 2).size() == 1) {
      constant_.push_back(fmt::format("Only {} has {}; {} ruled out by that.", group_of(left).names(fleet),
                                      describe(ranking_.demand().rules.constraints[gate.refusal.index]),
                                      failing.count == 1 ? "1 node is" : fmt::format("{} nodes are", failing.count)));
    } else {
      constant_.push_back(ruled_out(fleet, failing, describe(ranking_, failing.first[0], gate.refusal)));
    }
  }
  const NodeGroup closed = rule_out(left, fleet.open());
  if (closed.count == 0) return;
  const std::string fault = closed.count == 1 ? describe(ranking_, closed.first[0], *ranking_.refusal(closed.first[0]))
                                              : "cordoned, draining or not ready";
  constant_.push_back(ruled_out(fleet, closed, fault));
}

void Narrator::note_excluded(const NodeSet& excluded) {
  candidates_ = ranking_.filter().eligible();
  NodeSet passed_over = candidates_;
  passed_over.keep(excluded);
  candidates_.drop(excluded);
  examined_ = first_of(candidates_, kMostCandidatesExamined + 1);
  if (examined_.size() > kMostCandidatesExamined) examined_.clear();

  const NodeGroup others = group_of(passed_over);
  passes_over_any_ = others.count > 0;
  if (!passes_over_any_) return;
  const std::optional<Gang>& gang = ranking_.demand().pod.gang;
  const std::string names = others.names(ranking_.fleet());
  constant_.push_back(
      gang && !gang->within.empty()
          ? fmt::format("Passed over: {}, since its whole gang must lie within one {}.", names, printable(gang->within))
          : fmt::format("Passed over: {}, which the replica is leaving or has had to leave.", names));
}

void Narrator::add_lack_of_room(std::vector<std::string>& sentences, bool only_one_fits) const {
  for (const Exclusion& exclusion : find_exclusions(ranking_, examined_))
    sentences.push_back(ruled_out(ranking_.fleet(), exclusion.nodes, describe(ranking_, exclusion)));
  if (only_one_fits && examined_.empty())
    sentences.push_back(fmt::format("Ruled out: {} nodes are short of room or at a limit.", candidates_.count() - 1));
}

std::vector<std::string> Narrator::tell(std::span<const NodeId> leaders, std::size_t sample) const {
  const NodeId winner = leaders.front();
  const bool only_one_fits = leaders.size() == 1 && sample == 0;
  std::vector<std::string> sentences = contrast(ranking_, winner, leaders.subspan(1));
  if (only_one_fits) {
    sentences.insert(sentences.begin(), fmt::format("{} is the only {}node that can take it.",
                                                    ranking_.fleet()[winner].name, passes_over_any_ ? "other " : ""));
  }
  if (sample > 0) {
    sentences.push_back(fmt::format("Only a random sample of {} was compared, as the node limit asks.",
                                    counted(static_cast<std::int64_t>(sample), "node")));
  }
  sentences.insert(sentences.end(), constant_.begin(), constant_.end());
  add_lack_of_room(sentences, only_one_fits);
  return sentences;
}

std::string why_system_pod(const std::string& node) {
  return fmt::format("A system deployment runs a pod on every node that its rules allow, and {} is one.", node);
}

}  // namespace berth
