#include "placement/shares.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

namespace berth {
namespace {

/// A turn goes on until the project leads by this much of the cluster, so that small pods are placed many at a time.
constexpr double kLeadOfATurn = 0.001;

/// The resources that the request has and the amounts name, each with its amount.
std::vector<std::pair<std::size_t, std::int64_t>> applying_to(const Amounts& request,
                                                              const std::map<std::string, std::int64_t>& amounts) {
  std::vector<std::pair<std::size_t, std::int64_t>> found;
  for (const auto& [name, amount] : amounts) {
    const std::size_t resource = std::ranges::find(kSharedResources, name) - kSharedResources.begin();
    if (resource < request.size() && request[resource] > 0) found.emplace_back(resource, amount);
  }
  return found;
}

}  // namespace

const ProjectPolicy& Shares::policy_of(std::string_view project) const {
  static const ProjectPolicy kNone;
  const auto found = projects_.find(project);
  return found == projects_.end() ? kNone : found->second;
}

Amounts Shares::usage_of(std::string_view project) const {
  const auto found = usage_.find(project);
  return found == usage_.end() ? Amounts() : found->second;
}

double Shares::dominant(std::string_view project) const {
  const Amounts used = usage_of(project);
  double most = 0;
  for (std::size_t i = 0; i < used.size(); ++i) {
    if (capacity_[i] > 0) most = std::max(most, static_cast<double>(used[i]) / static_cast<double>(capacity_[i]));
  }
  return most;
}

std::size_t Shares::length_of_turn(std::string_view project, const Amounts& request,
                                   std::optional<double> rival) const {
  if (!rival) return kNoLimit;
  const double share = *rival * policy_of(project).weight.value_or(1) + kLeadOfATurn;
  const Amounts used = usage_of(project);
  std::size_t pods = kNoLimit;
  for (std::size_t i = 0; i < used.size(); ++i) {
    if (request[i] == 0) continue;
    const double room = share * static_cast<double>(capacity_[i]) - static_cast<double>(used[i]);
    pods = std::min(pods, static_cast<std::size_t>(std::clamp(room / static_cast<double>(request[i]), 1.0, 1e9)));
  }
  return pods;
}

std::size_t Shares::within_quota(std::string_view project, const Amounts& request) const {
  std::size_t pods = kNoLimit;
  for (const auto& [i, quota] : applying_to(request, policy_of(project).quota)) {
    const std::int64_t room = std::max<std::int64_t>(0, quota - usage_of(project)[i]);
    pods = std::min(pods, static_cast<std::size_t>(room / request[i]));
  }
  return pods;
}

std::string Shares::describe_quota(std::string_view project, const Amounts& request) const {
  for (const auto& [i, quota] : applying_to(request, policy_of(project).quota)) {
    const std::int64_t used = usage_of(project)[i];
    if (used + request[i] <= quota) continue;
    return fmt::format("the project {} has a quota of {} {}, has reserved {}, and asks {} more", project,
                       spell_amount(i, quota), kSharedResources[i], spell_amount(i, used), spell_amount(i, request[i]));
  }
  return "";
}

bool Shares::is_owed(std::string_view project, const Amounts& request) const {
  const auto guarantees = applying_to(request, policy_of(project).guarantee);
  const auto covers_it = [&](const auto& each) {
    return usage_of(project)[each.first] + request[each.first] <= each.second;
  };
  return !guarantees.empty() && std::ranges::all_of(guarantees, covers_it);
}

bool Shares::is_borrowed(std::string_view project, const Amounts& request, const Amounts& gone) const {
  const auto guarantees = applying_to(request, policy_of(project).guarantee);
  bool has_surplus = guarantees.empty();
  for (const auto& [i, guarantee] : guarantees) {
    const std::int64_t held = usage_of(project)[i];
    if (held < guarantee) continue;  // A guarantee that it does not use up shields nothing else that it has borrowed.
    if (held - gone[i] - request[i] < guarantee) return false;
    has_surplus = true;
  }
  return has_surplus;
}

}  // namespace berth
