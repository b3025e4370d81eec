#pragma once

#include "formats/kubernetes/fields.h"

namespace berth::kubernetes {

/// All that a pod, or a template of pods, says about where it may go. Nodes' labels still have Kubernetes's names.
struct PodShape {
  struct HostPort {
    int port = 0;
    std::string protocol;
    /// Empty is every address.
    std::string address;

    auto operator<=>(const HostPort&) const = default;
  };

  Rules rules;
  /// For each of `rules.neighbours`: its `namespaceSelector`, if it has one.
  std::vector<std::optional<std::vector<Condition>>> namespace_tests;
  Resources request;
  std::set<HostPort> host_ports;
  /// The first container's.
  std::string image;
  std::string node_name;
  std::optional<int> priority;
  std::string priority_class;
  bool has_spread_constraints = false;
  std::vector<std::string> claims;
  Remarks remarks;

  /// Where it was read from. These are valid only while the document lives.
  const Document* document = nullptr;
  const Value* spec = nullptr;
};

/// `pod` has the `metadata` and the `spec`.
[[nodiscard]] PodShape shape_of(Reader& in, const Value& pod, const std::string& project);
/// The names of the persistent volume claims in a pod's `spec`.
[[nodiscard]] std::vector<std::string> claims_of(Reader& in, const Value& spec);
/// Equal for two pods of one controller if their labels and their rules are.
[[nodiscard]] std::size_t fingerprint_of(const Value& pod);

}  // namespace berth::kubernetes
