#include "placement/contrast.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/text.h"
#include "placement/node_group.h"
#include "placement/sampler.h"
#include "placement/shortage.h"

namespace berth {
namespace {

/// Collects the winner's advantages. Rivals that it beats for the same reason share a sentence.
class Advantages {
 public:
  Advantages(const Ranking& ranking, NodeId winner)
      : ranking_(ranking),
        rules_(ranking.demand().rules),
        fleet_(ranking.fleet()),
        winner_(winner),
        name_(fleet_[winner].name) {}

  void add_over(NodeId rival) {
    rival_ = rival;
    line_ = ranking_.deciding_line(winner_, rival);
    switch (line_) {
      case RuleLine::NodePreference: return say(fmt::format("Its node_preference asks for {}.", name_));
      case RuleLine::AntiAffinity: return add_anti_affinity();
      case RuleLine::ZeroShares: return add_zero_shares();
      case RuleLine::RuleScore: return add_rule_score();
      case RuleLine::Marks: return add_marks();
      case RuleLine::ResourceScore: return add_resource_score();
      case RuleLine::FewerPods: return say(name_ + " runs fewer pods than ", ", and is otherwise as good.");
      case RuleLine::Name: return say(name_ + " is as good as ", " in every way, and its name sorts first.");
      case RuleLine::OnlyFit:
      case RuleLine::NotCrashedOn: return;  // Neither comes of comparing two ranks.
    }
  }

  /// A preference matters to its author even where it did not decide among the leaders.
  void add_other_preferences() {
    line_ = RuleLine::RuleScore;
    for (const Affinity& affinity : rules_.affinities) {
      if (affinity.weight <= 0) continue;
      if (matches(affinity, winner_)) {
        say_is_met(affinity);
      } else if (Sampler::size_for(ranking_) == 0) {
        say(fmt::format("It prefers {}, but any node with that is ruled out or loses on another rule.",
                        describe(affinity.conditions())));
      }
    }
    for (const SpreadTally& tally : ranking_.spreads()) {
      if (std::ranges::count(spreads_told_, &tally) == 0) say(standing_in(tally) + '.');
    }
    line_ = RuleLine::NodePreference;
    const NodeId preferred = ranking_.filter().preferred();
    if (preferred == kNoNode || preferred == winner_) return;
    if (const auto refusal = ranking_.refusal(preferred)) {
      say(fmt::format("Its node_preference asks for {}, but that is {}.", fleet_[preferred].name,
                      describe(ranking_, preferred, *refusal)));
    }
  }

  [[nodiscard]] std::vector<std::string> take_sentences() {
    std::ranges::stable_sort(parts_, {}, &Part::line);
    std::vector<std::string> sentences;
    sentences.reserve(parts_.size());
    for (Part& part : parts_) {
      if (!part.after.empty()) part.before += part.rivals.names(fleet_) + part.after;
      sentences.push_back(std::move(part.before));
    }
    return sentences;
  }

 private:
  /// The rivals' names go between the two texts, unless `after` is empty.
  struct Part {
    std::string before;
    std::string after;
    RuleLine line;
    NodeGroup rivals;
  };

  void say(std::string before, std::string after = "") {
    auto part = std::ranges::find_if(parts_, [&](const Part& p) { return p.before == before && p.after == after; });
    if (part == parts_.end()) part = parts_.insert(part, {std::move(before), std::move(after), line_, {}});
    if (!part->after.empty()) part->rivals.add(rival_);
  }

  [[nodiscard]] bool matches(const Affinity& affinity, NodeId node) const {
    const auto holds = [&](const Condition& condition) { return fleet_.labels().matching(condition)->has(node); };
    return holds(affinity.condition) && std::ranges::all_of(affinity.also, holds);
  }

  void say_is_met(const Affinity& affinity) {
    say(fmt::format("It prefers {}, and {} has that.", describe(affinity.conditions()), name_));
  }

  void add_anti_affinity() {
    say(fmt::format("It keeps away from the pods of its anti-affinity group {}, and {} has {} ",
                    quote(rules_.anti_affinity_group), name_,
                    ranking_.presence(winner_).group == 0 ? "none, unlike" : "fewer than"),
        ".");
  }

  void add_zero_shares() {
    for (const SpreadTally& tally : ranking_.spreads()) {
      if (tally.has_share(tally.column().of(winner_)) && !tally.has_share(tally.column().of(rival_)))
        say(fmt::format("Its spread over {} wants no replicas on ", printable(tally.spread().attribute)), ".");
    }
  }

  void add_rule_score() {
    for (const Affinity& affinity : rules_.affinities) {
      const bool here = matches(affinity, winner_);
      if (here == matches(affinity, rival_) || here != (affinity.weight > 0)) continue;
      if (here) {
        say_is_met(affinity);
      } else {
        say(fmt::format("It avoids {}, which is true of ", describe(affinity.conditions())), ".");
      }
    }
    if (const NodeSet& tainted = ranking_.filter().discouraged(); tainted.has(rival_) && !tainted.has(winner_))
      say("A PreferNoSchedule taint counts against ", ".");
    for (const NeighbourTally& tally : ranking_.neighbours().all()) {
      if (tally.score(winner_) <= tally.score(rival_)) continue;
      const bool is_near = tally.rule().relation == Relation::Near;
      say(fmt::format("It prefers to be {} {}, and {} has {} of them beside it than ", is_near ? "near" : "away from",
                      describe(tally.rule().pods), name_, is_near ? "more" : "fewer"),
          ".");
    }
    for (const SpreadTally& tally : ranking_.spreads()) {
      const ValueId value = tally.column().of(winner_);
      if (tally.term(value) <= tally.term(tally.column().of(rival_))) continue;
      spreads_told_.push_back(&tally);
      say(fmt::format("{} and so is {} its share than the {} of ", standing_in(tally),
                      tally.count(value) < replicas_due(tally, value) ? "further below" : "nearer to",
                      printable(tally.spread().attribute)),
          ".");
    }
  }

  [[nodiscard]] double replicas_due(const SpreadTally& tally, ValueId value) const {
    return tally.share(value) * ranking_.demand().replicas;
  }

  /// Where the winner stands in the spread, without a full stop.
  [[nodiscard]] std::string standing_in(const SpreadTally& tally) const {
    const ValueId value = tally.column().of(winner_);
    const std::string label = printable(tally.spread().attribute);
    if (value == 0) return fmt::format("It spreads over {}, and {} lacks that label", label, name_);
    const double due = std::round(replicas_due(tally, value) * 10) / 10;
    return fmt::format("It spreads over {}, and {} is in {}, which has {} of the {} {} due to it", label, name_,
                       quote(tally.column().text(value)), tally.count(value), due, due == 1 ? "replica" : "replicas");
  }

  void add_marks() {
    if (ranking_.presence(rival_).staying > 0 && ranking_.presence(winner_).staying == 0) {
      say(name_ + " has no replica yet, unlike ", ".");
    } else {
      say("Pods have crashed lately on ", ".");
    }
  }

  void add_resource_score() {
    const Strategy& strategy = ranking_.strategy();
    const std::string after = fmt::format(", which the {} strategy favours.", strategy.name());
    if (strategy.preset == Preset::LeastWaste)
      return say(name_ + " would strand less of its GPUs, or is a tighter fit, than ", after);
    const Weights own = ranking_.terms(winner_);
    const Weights other = ranking_.terms(rival_);
    const auto leads = [&](std::size_t term) { return own[term] > other[term]; };
    const auto more_or_less = [&](std::size_t term) { return strategy.weights[term] > 0 ? "more" : "less"; };
    std::string free;
    std::string_view direction;
    for (const Dimension d : kDimensions) {
      if (!leads(d)) continue;
      if (!free.empty()) free += " and ";
      if (direction != more_or_less(d)) free += fmt::format("{} of its ", more_or_less(d));
      direction = more_or_less(d);
      free += d == kCpu ? "CPU" : name_of(d);
    }
    if (!free.empty()) {
      say(fmt::format("{} {} {} free than ", name_, strategy.scores_after_placing() ? "would have" : "has", free),
          after);
    } else if (leads(kLoad)) {
      say(fmt::format("{} is {} its pod limit than ", name_,
                      strategy.weights[kLoad] > 0 ? "further from" : "nearer to"),
          after);
    } else if (leads(kFailure)) {
      say(fmt::format("{} has had {} crashes lately than ", name_, strategy.weights[kFailure] > 0 ? "fewer" : "more"),
          after);
    } else {
      say(name_ + " scores higher than ", " by no more than a rounding.");
    }
  }

  const Ranking& ranking_;
  const Rules& rules_;
  Fleet& fleet_;
  NodeId winner_;
  const std::string& name_;
  NodeId rival_ = kNoNode;
  /// The line of the ranking that the next sentence is about.
  RuleLine line_ = RuleLine::OnlyFit;
  std::vector<Part> parts_;
  std::vector<const SpreadTally*> spreads_told_;
};

}  // namespace

std::vector<std::string> contrast(const Ranking& ranking, NodeId winner, std::span<const NodeId> rivals) {
  Advantages advantages(ranking, winner);
  for (const NodeId rival : rivals) advantages.add_over(rival);
  advantages.add_other_preferences();
  return advantages.take_sentences();
}

}  // namespace berth
