#include "sim/sizing/mix_search.h"

#include <numeric>

#include "model/limits.h"

namespace berth {
namespace {

/// Work is counted in about what it costs to place one pod.
constexpr std::int64_t kWorkAllowed = 40'000'000;
constexpr std::int64_t kWorkOfANode = 10;
constexpr std::int64_t kWorkOfADeployment = 30;
constexpr std::int64_t kWorkOfAFleet = 100;
/// A rehearsal costs about so many guesses.
constexpr std::int64_t kGuessesInARehearsal = 20;
/// Up to this, every mix that passes the guess is rehearsed too, and every cheaper mix is tried.
constexpr int kMostNodesOfASmallMix = 30;
constexpr std::int64_t kMostMixesListed = 5'000'000;
constexpr std::size_t kMostMixesKept = 100'000;
constexpr int kMostRoundsOfGrowth = 200;

int size_of(const Mix& mix) { return std::reduce(mix.begin(), mix.end()); }

bool covers(const Totals& supply, const Totals& demand) {
  return std::ranges::equal(supply, demand, std::greater_equal());
}

void add_times(Totals& sum, const Totals& more, double times) {
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += more[i] * times;
}

/// How many of the pod the offer has room for, if nothing else is there.
double copies_on(const Offer& offer, const Spec& spec) {
  Spec one = spec;
  one.replicas = 1;
  const Totals each = demand_of(std::array<const Spec*, 1>{&one});
  double copies = offer.supply[2];
  for (std::size_t i = 0; i < each.size(); ++i) {
    if (each[i] > 0) copies = std::min(copies, std::floor(offer.supply[i] / each[i]));
  }
  return std::max(copies, 1.0);
}

}  // namespace

MixSearch::MixSearch(const Market& market, const SurvivalTest& test)
    : market_(market), test_(test), work_left_(kWorkAllowed) {
  std::vector<const Spec*> specs;
  for (const Spec& spec : test.specs()) specs.push_back(&spec);
  demand_ = demand_of(specs);
  std::erase_if(specs, [&](const Spec* spec) { return test.excused().contains(spec->key()); });
  demand_after_loss_ = demand_of(specs);
}

Result<Mix> MixSearch::run(const std::vector<Mix>& starts) {
  Result<Mix> enough = grown(starts.front(), false);
  if (enough && size_of(*enough) <= kMostNodesOfASmallMix) enough = grown(std::move(*enough), true);
  return enough.and_then([&](Mix best) {
    for (const Mix& start : starts) try_multiples(best, start);
    improve(best);
    if (size_of(best) <= kMostNodesOfASmallMix) try_all_cheaper(best);
    return grown(std::move(best), true);
  });
}

bool MixSearch::has_enough_in_total(const Mix& mix) const {
  const std::vector<Offer>& offers = market_.offers();
  Totals all{};
  for (std::size_t i = 0; i < mix.size(); ++i) add_times(all, offers[i].supply, mix[i]);
  if (!covers(all, demand_)) return false;
  for (std::size_t lost = 0; lost < mix.size() && !test_.label().empty(); ++lost) {
    if (mix[lost] == 0) continue;
    Totals left = all;
    if (test_.label() == kEachNode) add_times(left, offers[lost].supply, -1);
    for (std::size_t i = 0; i < mix.size() && test_.label() != kEachNode; ++i) {
      if (mix[i] > 0 && offers[i].zone == offers[lost].zone) add_times(left, offers[i].supply, -mix[i]);
    }
    if (!covers(left, demand_after_loss_)) return false;
  }
  return true;
}

std::int64_t MixSearch::work_of(const Mix& mix) const {
  const std::int64_t once = kWorkOfAFleet + size_of(mix) * kWorkOfANode +
                            std::ssize(test_.specs()) * kWorkOfADeployment + static_cast<std::int64_t>(demand_[2]);
  return once * static_cast<std::int64_t>(market_.zones() + 1);
}

bool MixSearch::seems_enough(const Mix& mix) {
  if (work_left_ <= 0 || !has_enough_in_total(mix)) return false;
  const auto [known, is_new] = known_.try_emplace(mix);
  if (!is_new) return known->second;
  std::vector<NodeSpec> nodes = market_.nodes(mix);
  work_left_ -= work_of(mix);
  if (test_.guess(nodes)) return false;
  if (size_of(mix) > kMostNodesOfASmallMix) return known->second = true;
  work_left_ -= work_of(mix) * kGuessesInARehearsal;
  return known->second = !test_.rehearse(std::move(nodes)).shortfall;
}

Result<Mix> MixSearch::grown(Mix mix, bool rehearses) {
  const std::vector<Offer>& offers = market_.offers();
  for (int round = 0;; ++round) {
    test_.options().on_progress(fmt::format("{} {} nodes", rehearses ? "Rehearsing" : "Trying", size_of(mix)), -1);
    const std::optional<Shortfall> shortfall =
        rehearses ? test_.rehearse(market_.nodes(mix)).shortfall : test_.guess(market_.nodes(mix));
    if (!shortfall) return mix;
    if (round == kMostRoundsOfGrowth || size_of(mix) > limits::kNodes / 2)
      return invalid("more machines do not help {}: {}", short_key(shortfall->deployment), shortfall->reason);

    const Spec& spec = *std::ranges::find(test_.specs(), shortfall->deployment, &Spec::key);
    const Result<std::vector<std::size_t>> suited = market_.suited_to(spec);
    if (!suited) return propagate(suited);
    // Each round adds more, since the first deployment that is short may be one of many.
    const double wanted = shortfall->replicas;
    const auto needed = [&](std::size_t i) {
      return std::max(std::ceil(wanted / copies_on(offers[i], spec) / static_cast<double>(market_.zones())),
                      std::floor(size_of(mix) * (round + 1) / 400.0));
    };
    std::map<std::string, std::size_t> cheapest_by_zone;
    for (const std::size_t i : *suited) {
      std::size_t& cheapest = cheapest_by_zone.try_emplace(offers[i].zone, i).first->second;
      const auto cost = [&](std::size_t each) {
        return offers[each].price / std::min(copies_on(offers[each], spec), std::max(wanted, size_of(mix) / 10.0));
      };
      if (cost(i) < cost(cheapest)) cheapest = i;
    }
    Mix larger = mix;
    for (const auto& [zone, i] : cheapest_by_zone) larger[i] += static_cast<int>(needed(i));
    mix = std::move(larger);
  }
}

void MixSearch::try_multiples(Mix& best, const Mix& start) {
  if (size_of(start) == 0) return;
  const auto times = [&](double factor) {
    Mix mix = start;
    for (int& count : mix) count = static_cast<int>(count * factor);
    return mix;
  };
  double low = 1;
  double high = std::min(market_.cost(best) / market_.cost(start), limits::kNodes / 2.0 / size_of(start));
  if (high < low || !seems_enough(times(high))) return;
  while ((high - low) * std::ranges::max(start) > 0.5) {
    const double middle = (low + high) / 2;
    (seems_enough(times(middle)) ? high : low) = middle;
  }
  best = times(high);
}

bool MixSearch::try_exchanges(Mix& best, const std::vector<std::size_t>& from, int count) {
  const std::vector<Offer>& offers = market_.offers();
  if (std::ranges::any_of(from, [&](std::size_t i) { return best[i] < count; })) return false;
  Mix fewer = best;
  for (const std::size_t i : from) fewer[i] -= count;
  std::map<std::size_t, Mix> by_type{{offers[from.front()].type, fewer}};
  for (std::size_t to = 0; to < offers.size(); ++to) {
    const auto is_beside = [&](std::size_t i) { return i != to && offers[i].zone == offers[to].zone; };
    // As many of the other type as cost a little less.
    const double others = std::ceil(count * offers[from.front()].price / offers[to].price * 0.99) - 1;
    if (std::ranges::any_of(from, is_beside) && others >= 1 && others < limits::kNodes / 100.0)
      by_type.try_emplace(offers[to].type, fewer).first->second[to] += static_cast<int>(others);
  }
  std::multimap<double, const Mix*> by_cost;
  for (const auto& [type, mix] : by_type) by_cost.emplace(market_.cost(mix), &mix);
  const auto found = std::ranges::find_if(by_cost, [&](const auto& entry) { return seems_enough(*entry.second); });
  if (found != by_cost.end()) best = *found->second;
  return found != by_cost.end();
}

void MixSearch::improve(Mix& best) {
  std::map<std::size_t, std::vector<std::size_t>> by_type;
  for (std::size_t i = 0; i < best.size(); ++i) by_type[market_.offers()[i].type].push_back(i);
  for (bool has_improved = true; has_improved && work_left_ > 0;) {
    has_improved = false;
    for (int step = std::ranges::max(best); step >= 1; step = step > 4 ? step / 2 : step - 1) {
      test_.options().on_progress(fmt::format("Looking for a mix below {:.6g}", market_.cost(best)),
                                  1 - static_cast<double>(std::max<std::int64_t>(work_left_, 0)) / kWorkAllowed);
      for (const auto& [type, in_each_zone] : by_type) {
        if (try_exchanges(best, in_each_zone, step)) has_improved = true;
        // A large step in one zone alone would leave the others to make up for it.
        for (const std::size_t one : step <= 4 ? in_each_zone : std::vector<std::size_t>()) {
          if (try_exchanges(best, {one}, step)) has_improved = true;
        }
      }
    }
  }
}

void MixSearch::list_cheaper(Mix& mix, std::size_t offer, double money, std::vector<Mix>& found) {
  if (--listing_left_ < 0 || found.size() >= kMostMixesKept) return;
  if (has_enough_in_total(mix)) found.push_back(mix);
  for (std::size_t i = offer; i < mix.size(); ++i) {
    const double price = market_.offers()[i].price;
    if (price >= money) continue;
    ++mix[i];
    if (size_of(mix) <= kMostNodesOfASmallMix) list_cheaper(mix, i, money - price, found);
    --mix[i];
  }
}

void MixSearch::try_all_cheaper(Mix& best) {
  listing_left_ = kMostMixesListed / std::ssize(best);
  Mix empty(best.size());
  std::vector<Mix> found;
  list_cheaper(empty, 0, market_.cost(best) * (1 - 1e-9), found);
  std::ranges::stable_sort(found, {}, [&](const Mix& mix) { return market_.cost(mix); });
  const auto cheapest = std::ranges::find_if(found, [&](const Mix& mix) { return seems_enough(mix); });
  if (cheapest != found.end()) best = *cheapest;
}

}  // namespace berth
