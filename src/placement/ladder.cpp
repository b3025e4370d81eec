#include <algorithm>
#include <tuple>

#include "placement/contest.h"

namespace berth {
namespace {

// A cell's key is its rule score, less these for each spread in which it has no share and each label that rules it out.
// Each outweighs all that is below it, given at most 64 labels.
constexpr double kLargestRuleScore = 0x1p47;
constexpr std::int64_t kNoShare = std::int64_t{1} << 49;
constexpr std::int64_t kRuledOut = std::int64_t{1} << 57;
constexpr std::size_t kMostLabels = 62;

/// The cells stand in order of all that no pod placed elsewhere can change, so the first with the highest key wins.
class Ladder final : public Contest {
 public:
  Ladder(const Ranking& ranking, const Cells& cells, const Shortlist& shortlist, Seeks seeks)
      : ranking_(ranking), shortlist_(shortlist), seeks_(seeks), keys_(cells.size()), affinities_(cells.size()) {
    for (Cells::Id cell = 0; cell < cells.size(); ++cell) {
      if (shortlist.best(cell) != nullptr) rungs_.push_back(cell);
    }
    for (const LabelColumn* column : cells.labels()) add_label(*column);
    for (const Cells::Id cell : rungs_) weigh_affinity(cell);
    std::ranges::sort(rungs_, {}, [&](Cells::Id cell) { return standing(cell); });
  }

  std::optional<Cells::Id> first() override {
    const std::int64_t ceiling =
        seeks_ == Seeks::Best ? static_cast<std::int64_t>(ranking_.best_rule_score()) : INT64_MAX;
    for (auto rung = rungs_.begin(); rung != rungs_.end();) {
      const std::int32_t lead = shortlist_.best(*rung)->lead;
      const auto end =
          std::partition_point(rung, rungs_.end(), [&](Cells::Id cell) { return shortlist_.best(cell)->lead == lead; });
      std::int64_t highest = -kRuledOut / 2;
      auto found = end;
      for (const std::int64_t* keys = keys_.data(); rung != end; ++rung) {
        if (keys[*rung] <= highest) [[likely]]
          continue;
        found = rung;
        highest = keys[*rung];
        if (highest == ceiling) break;
      }
      if (found != end) return *found;
    }
    return std::nullopt;
  }

  void replace(Cells::Id cell) override {
    if (const auto old = std::ranges::find(rungs_, cell); old != rungs_.end()) rungs_.erase(old);
    if (shortlist_.best(cell) == nullptr) return;
    weigh_affinity(cell);
    rungs_.insert(
        std::ranges::lower_bound(rungs_, standing(cell), {}, [&](Cells::Id other) { return standing(other); }), cell);
  }

  void count(Cells::Id cell, NodeId node) override {
    replace(cell);
    for (Label& label : labels_) {
      if (std::exchange(label.skew_turn, skew_turn_of(label)) == label.skew_turn) {
        reweigh(label, label.column->of(node));
      } else {
        for (ValueId value = 0; value < label.worth.size(); ++value) reweigh(label, value);
      }
    }
  }

 private:
  struct Label {
    const LabelColumn* column;
    std::vector<const SpreadTally*> spreads;
    std::vector<const Ranking::Cap*> caps;
    /// By value: what it adds to a key, and where its cells start in `cells`.
    std::vector<std::int64_t> worth;
    std::vector<std::uint32_t> starts;
    std::vector<Cells::Id> cells;
    std::uint64_t skew_turn = 0;
  };

  [[nodiscard]] std::tuple<std::int32_t, std::int16_t, double, double> standing(Cells::Id cell) const {
    const Merit& merit = *shortlist_.best(cell);
    return {merit.lead, merit.marks, -merit.score, merit.order};
  }

  void add_label(const LabelColumn& column) {
    Label& label = labels_.emplace_back(Label{.column = &column, .worth = std::vector<std::int64_t>(column.size())});
    for (const SpreadTally& spread : ranking_.spreads()) {
      if (&spread.column() == &column) label.spreads.push_back(&spread);
    }
    for (const Ranking::Cap& cap : ranking_.caps()) {
      if (cap.column == &column) label.caps.push_back(&cap);
    }
    label.cells = sorted_by_value(rungs_, column.size(), label.starts,
                                  [&](Cells::Id cell) { return column.of(shortlist_.best(cell)->node); });
    label.skew_turn = skew_turn_of(label);
    for (ValueId value = 0; value < column.size(); ++value) reweigh(label, value);
  }

  static std::uint64_t skew_turn_of(const Label& label) {
    std::uint64_t turn = 0;
    for (const SpreadTally* spread : label.spreads) turn += spread->skew_turn();
    return turn;
  }

  void reweigh(Label& label, ValueId value) {
    std::int64_t worth = 0;
    bool open = std::ranges::all_of(label.caps, [&](const Ranking::Cap* cap) { return cap->allows(value); });
    for (const SpreadTally* spread : label.spreads) {
      worth += static_cast<std::int64_t>(spread->term(value)) - (spread->has_share(value) ? 0 : kNoShare);
      open = open && spread->allows(value);
    }
    worth = seeks_ == Seeks::Worst ? -worth : open ? worth : worth - kRuledOut;
    const std::int64_t change = worth - std::exchange(label.worth[value], worth);
    const std::span<const Cells::Id> moved(label.cells.data() + label.starts[value],
                                           label.cells.data() + label.starts[value + 1]);
    if (change == 0) return;
    for (std::int64_t* keys = keys_.data(); const Cells::Id cell : moved) keys[cell] += change;
  }

  void weigh_affinity(Cells::Id cell) {
    const std::int16_t affinity = shortlist_.best(cell)->affinity;
    keys_[cell] += (affinity - std::exchange(affinities_[cell], affinity)) * static_cast<std::int64_t>(ranking_.unit());
  }

  const Ranking& ranking_;
  const Shortlist& shortlist_;
  Seeks seeks_;
  std::vector<Label> labels_;
  /// By cell.
  std::vector<std::int64_t> keys_;
  std::vector<std::int16_t> affinities_;
  /// The cells that have nodes.
  std::vector<Cells::Id> rungs_;
};

}  // namespace

std::unique_ptr<Contest> make_ladder(const Ranking& ranking, const Cells& cells, const Shortlist& shortlist,
                                     Seeks seeks) {
  if (ranking.rule_score_reach() >= kLargestRuleScore || cells.labels().size() > kMostLabels) return nullptr;
  return std::make_unique<Ladder>(ranking, cells, shortlist, seeks);
}

}  // namespace berth
