#pragma once

#include <cstddef>
#include <limits>
#include <map>
#include <optional>
#include <string>

#include "model/projects.h"

namespace berth {

/// What each project's pods have reserved.
using Usage = std::map<std::string, Amounts, std::less<>>;
constexpr std::size_t kNoLimit = std::numeric_limits<std::size_t>::max();

/// The rules by which projects share a cluster. The policies and the usage must outlive it, and it follows their
/// changes.
class Shares {
 public:
  Shares(const Projects& projects, const Usage& usage, Amounts capacity)
      : projects_(projects), usage_(usage), capacity_(capacity) {}

  /// Whether deployments of one priority take turns by their projects' shares.
  [[nodiscard]] bool take_turns() const { return !projects_.empty(); }
  [[nodiscard]] const ProjectPolicy& policy_of(std::string_view project) const;
  [[nodiscard]] Amounts usage_of(std::string_view project) const;
  /// The largest fraction of any of the cluster's resources that the project has reserved.
  [[nodiscard]] double dominant(std::string_view project) const;
  /// That, for its weight. The project with the least goes next.
  [[nodiscard]] double weighted(std::string_view project) const {
    return dominant(project) / policy_of(project).weight.value_or(1);
  }

  /// How many such pods a project may start before the turn passes to one whose weighted share is `rival`. At least 1.
  [[nodiscard]] std::size_t length_of_turn(std::string_view project, const Amounts& request,
                                           std::optional<double> rival) const;
  /// How many such pods its quota allows.
  [[nodiscard]] std::size_t within_quota(std::string_view project, const Amounts& request) const;
  /// Why the quota does not allow the request; or empty if it does.
  [[nodiscard]] std::string describe_quota(std::string_view project, const Amounts& request) const;

  /// Whether the request is within the project's guarantee, so that it may take back what others have borrowed.
  [[nodiscard]] bool is_owed(std::string_view project, const Amounts& request) const;
  /// Whether a pod with that request is borrowed: once `gone` and it are taken away, the project still has its
  /// guarantee.
  [[nodiscard]] bool is_borrowed(std::string_view project, const Amounts& request, const Amounts& gone) const;

 private:
  const Projects& projects_;
  const Usage& usage_;
  Amounts capacity_;
};

}  // namespace berth
