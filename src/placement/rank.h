#pragma once

#include <cstdint>
#include <tuple>
#include <type_traits>

#include "model/explanation.h"
#include "placement/node_set.h"
#include "placement/spread_tally.h"

namespace berth {

/// The part of a node's rank that depends on the node alone: a pod placed on another node cannot change it.
struct Merit {
  /// Packs two criteria: kNotPreferred unless it is the preferred node, plus the anti-affinity group's pods on it.
  std::int32_t lead = 0;
  /// The summed weights of the affinities that it matches.
  std::int16_t affinity = 0;
  /// Penalties: one for already holding a replica, and one for recent failures.
  std::int16_t marks = 0;
  /// The resource score.
  double score = 0;
  /// Packs two criteria: its count of pods, then the position of its name. See `Fleet::order`.
  double order = 0;
  NodeId node = kNoNode;

  static constexpr std::int32_t kNotPreferred = 1 << 30;

  /// Agrees with `Rank::beats` only for two nodes that have the same value in every spread.
  [[nodiscard]] bool beats(const Merit& other) const;
};

/// A node's standing on every line of the rule but NotCrashedOn, which `choose_one` applies.
struct Rank {
  /// The affinities and the spreads together.
  Exact rule_score = 0;
  Merit merit;
  /// The spreads that give the node's label value no share.
  int zero_shares = 0;

  [[nodiscard]] bool beats(const Rank& other) const;
  /// Whether it wins on what the deployment's rules ask for, before free resources are looked at.
  [[nodiscard]] bool beats_on_rules(const Rank& other) const;
  /// The first line on which they differ. FewerPods stands for Name too, and for no difference at all.
  [[nodiscard]] RuleLine deciding_line(const Rank& other) const;
  /// The number of `deciding_line`.
  [[nodiscard]] int first_difference(const Rank& other) const { return static_cast<int>(deciding_line(other)); }
};

namespace rank_order {

enum class Prefers { Lower, Higher };

/// One comparison. `InRank` names the member that stands in for `InMerit` once the spreads are counted.
template <RuleLine Line, Prefers Direction, auto InMerit, auto InRank = nullptr>
struct Step {
  static constexpr RuleLine kLine = Line;
  static constexpr bool kInMerit = !std::is_null_pointer_v<decltype(InMerit)>;
  static constexpr bool kDependsOnSpreads = !std::is_null_pointer_v<decltype(InRank)>;

  /// The member of a Merit or a Rank that is compared.
  template <class MeritOrRank>
  static constexpr auto& of(MeritOrRank& value) {
    if constexpr (std::is_same_v<std::remove_const_t<MeritOrRank>, Merit>) {
      return value.*InMerit;
    } else if constexpr (kDependsOnSpreads) {
      return value.*InRank;
    } else {
      return value.merit.*InMerit;
    }
  }

  template <class Value>
  static constexpr bool better(Value a, Value b) {
    return Direction == Prefers::Lower ? a < b : a > b;
  }
};

/// The order of the ranking. Every comparison of two nodes is made from this table.
using Steps = std::tuple<Step<RuleLine::AntiAffinity, Prefers::Lower, &Merit::lead>,
                         Step<RuleLine::ZeroShares, Prefers::Lower, nullptr, &Rank::zero_shares>,
                         Step<RuleLine::RuleScore, Prefers::Higher, &Merit::affinity, &Rank::rule_score>,
                         Step<RuleLine::Marks, Prefers::Lower, &Merit::marks>,
                         Step<RuleLine::ResourceScore, Prefers::Higher, &Merit::score>,
                         Step<RuleLine::FewerPods, Prefers::Lower, &Merit::order>>;

/// Which of the steps take part.
enum class Scope { Whole, MeritOnly, ApartFromSpreads };

template <class AStep>
constexpr bool in_scope(Scope scope) {
  return scope == Scope::Whole || (scope == Scope::MeritOnly ? AStep::kInMerit : !AStep::kDependsOnSpreads);
}

struct Outcome {
  bool first_wins;
  RuleLine line;
};

/// Compares two Merits or two Ranks, from step number `At` on.
template <Scope Within, std::size_t At = 0, class MeritOrRank>
[[gnu::always_inline]] constexpr Outcome compare(const MeritOrRank& a, const MeritOrRank& b) {
  using This = std::tuple_element_t<At, Steps>;
  if constexpr (At + 1 == std::tuple_size_v<Steps>) {
    return {This::better(This::of(a), This::of(b)), This::kLine};
  } else {
    if constexpr (in_scope<This>(Within)) {
      if (This::of(a) != This::of(b)) return {This::better(This::of(a), This::of(b)), This::kLine};
    }
    return compare<Within, At + 1>(a, b);
  }
}

/// Negates what each step compares, from step number `At` on.
template <Scope Within, std::size_t At = 0, class MeritOrRank>
constexpr void negate(MeritOrRank& value) {
  if constexpr (At < std::tuple_size_v<Steps>) {
    using This = std::tuple_element_t<At, Steps>;
    if constexpr (in_scope<This>(Within)) {
      auto& member = This::of(value);
      member = static_cast<std::remove_reference_t<decltype(member)>>(-member);
    }
    negate<Within, At + 1>(value);
  }
}

}  // namespace rank_order

[[gnu::always_inline]] inline bool Merit::beats(const Merit& other) const {
  return rank_order::compare<rank_order::Scope::MeritOnly>(*this, other).first_wins;
}

inline bool Rank::beats(const Rank& other) const {
  return rank_order::compare<rank_order::Scope::Whole>(*this, other).first_wins;
}

inline bool Rank::beats_on_rules(const Rank& other) const {
  const auto [wins, line] = rank_order::compare<rank_order::Scope::Whole>(*this, other);
  return wins && line < RuleLine::ResourceScore;
}

inline RuleLine Rank::deciding_line(const Rank& other) const {
  if ((merit.lead < Merit::kNotPreferred) != (other.merit.lead < Merit::kNotPreferred)) return RuleLine::NodePreference;
  return rank_order::compare<rank_order::Scope::Whole>(*this, other).line;
}

/// A merit that compares the other way round, so that the worst node beats the others.
[[nodiscard]] inline Merit reversed(Merit merit) {
  rank_order::negate<rank_order::Scope::MeritOnly>(merit);
  return merit;
}

/// The same for a rank.
[[nodiscard]] inline Rank reversed_rank(Rank rank) {
  rank_order::negate<rank_order::Scope::Whole>(rank);
  return rank;
}

}  // namespace berth
