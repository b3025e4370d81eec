#include <algorithm>
#include <tuple>

#include "placement/contest.h"

namespace berth {
namespace {

// A cell's key is its rule score, less these for each spread in which it has no share and each label that rules it out.
// Each constant outweighs any sum of the smaller ones, given at most 64 labels.
constexpr double kLargestRuleScore = 0x1p47;
constexpr std::int64_t kNoShare = std::int64_t{1} << 49;
constexpr std::int64_t kRuledOut = std::int64_t{1} << 57;
constexpr std::size_t kMostLabels = 62;

// The key stands for the second and third steps of the ranking, and is searched within each run of equal `lead`.
static_assert(std::tuple_element_t<1, rank_order::Steps>::kLine == RuleLine::ZeroShares &&
              std::tuple_element_t<2, rank_order::Steps>::kLine == RuleLine::RuleScore);

/// Keeps the cells sorted by the steps that do not depend on spreads, so that the first with the highest key wins.
class Ladder final : public Contest {
 public:
  Ladder(const Ranking& ranking, const Cells& cells, const Shortlist& shortlist, Seeks seeks)
      : ranking_(ranking), shortlist_(shortlist), seeks_(seeks), keys_(cells.size()), affinities_(cells.size()) {
    for (Cells::Id cell = 0; cell < cells.size(); ++cell) {
      if (shortlist.best(cell) != nullptr) sorted_cells_.push_back(cell);
    }
    for (const LabelColumn* column : cells.labels()) add_label(*column);
    for (const Cells::Id cell : sorted_cells_) update_affinity(cell);
    std::ranges::sort(sorted_cells_, [&](Cells::Id a, Cells::Id b) { return comes_first(a, b); });
  }

  std::optional<Cells::Id> first() override {
    const std::int64_t ceiling =
        seeks_ == Seeks::Best ? static_cast<std::int64_t>(ranking_.best_rule_score()) : INT64_MAX;
    for (auto position = sorted_cells_.begin(); position != sorted_cells_.end();) {
      const std::int32_t lead = shortlist_.best(*position)->lead;
      const auto end = std::partition_point(position, sorted_cells_.end(),
                                            [&](Cells::Id cell) { return shortlist_.best(cell)->lead == lead; });
      std::int64_t highest = -kRuledOut / 2;
      auto found = end;
      for (const std::int64_t* keys = keys_.data(); position != end; ++position) {
        if (keys[*position] <= highest) [[likely]]
          continue;
        found = position;
        highest = keys[*position];
        if (highest == ceiling) break;
      }
      if (found != end) return *found;
    }
    return std::nullopt;
  }

  void replace(Cells::Id cell) override {
    if (const auto old = std::ranges::find(sorted_cells_, cell); old != sorted_cells_.end()) sorted_cells_.erase(old);
    if (shortlist_.best(cell) == nullptr) return;
    update_affinity(cell);
    sorted_cells_.insert(
        std::ranges::partition_point(sorted_cells_, [&](Cells::Id other) { return comes_first(other, cell); }), cell);
  }

  void count(Cells::Id cell, NodeId node) override {
    replace(cell);
    for (Label& label : labels_) {
      if (std::exchange(label.skew_turn, skew_turn_of(label)) == label.skew_turn) {
        update_keys(label, label.column->of(node));
      } else {
        for (ValueId value = 0; value < label.contribution.size(); ++value) update_keys(label, value);
      }
    }
  }

 private:
  struct Label {
    const LabelColumn* column;
    std::vector<const SpreadTally*> spreads;
    std::vector<const Ranking::Cap*> caps;
    /// By value: what it adds to a key, and where its cells start in `cells`.
    std::vector<std::int64_t> contribution;
    std::vector<std::uint32_t> starts;
    std::vector<Cells::Id> cells;
    std::uint64_t skew_turn = 0;
  };

  [[nodiscard]] bool comes_first(Cells::Id a, Cells::Id b) const {
    return rank_order::compare<rank_order::Scope::ApartFromSpreads>(*shortlist_.best(a), *shortlist_.best(b))
        .first_wins;
  }

  void add_label(const LabelColumn& column) {
    Label& label =
        labels_.emplace_back(Label{.column = &column, .contribution = std::vector<std::int64_t>(column.size())});
    for (const SpreadTally& spread : ranking_.spreads()) {
      if (&spread.column() == &column) label.spreads.push_back(&spread);
    }
    for (const Ranking::Cap& cap : ranking_.caps()) {
      if (cap.column == &column) label.caps.push_back(&cap);
    }
    label.cells = sorted_by_value(sorted_cells_, column.size(), label.starts,
                                  [&](Cells::Id cell) { return column.of(shortlist_.best(cell)->node); });
    label.skew_turn = skew_turn_of(label);
    for (ValueId value = 0; value < column.size(); ++value) update_keys(label, value);
  }

  static std::uint64_t skew_turn_of(const Label& label) {
    std::uint64_t turn = 0;
    for (const SpreadTally* spread : label.spreads) turn += spread->skew_turn();
    return turn;
  }

  void update_keys(Label& label, ValueId value) {
    std::int64_t contribution = 0;
    bool open = std::ranges::all_of(label.caps, [&](const Ranking::Cap* cap) { return cap->allows(value); });
    for (const SpreadTally* spread : label.spreads) {
      contribution += static_cast<std::int64_t>(spread->term(value)) - (spread->has_share(value) ? 0 : kNoShare);
      open = open && spread->allows(value);
    }
    contribution = seeks_ == Seeks::Worst ? -contribution : open ? contribution : contribution - kRuledOut;
    const std::int64_t change = contribution - std::exchange(label.contribution[value], contribution);
    const std::span<const Cells::Id> moved(label.cells.data() + label.starts[value],
                                           label.cells.data() + label.starts[value + 1]);
    if (change == 0) return;
    for (std::int64_t* keys = keys_.data(); const Cells::Id cell : moved) keys[cell] += change;
  }

  void update_affinity(Cells::Id cell) {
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
  std::vector<Cells::Id> sorted_cells_;
};

}  // namespace

std::unique_ptr<Contest> make_ladder(const Ranking& ranking, const Cells& cells, const Shortlist& shortlist,
                                     Seeks seeks) {
  if (ranking.rule_score_reach() >= kLargestRuleScore || cells.labels().size() > kMostLabels) return nullptr;
  return std::make_unique<Ladder>(ranking, cells, shortlist, seeks);
}

}  // namespace berth
