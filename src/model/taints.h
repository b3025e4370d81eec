#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "model/names.h"
#include "model/result.h"

// A node carries each of its taints as a label, so whatever sets, stores or shows labels does the same for taints.
namespace berth {

enum class TaintEffect {
  /// New pods stay off the node.
  NoSchedule,
  /// New pods take it only if they must.
  PreferNoSchedule,
  /// Running pods are moved off it too.
  NoExecute,
};
template <>
inline constexpr auto kNames<TaintEffect> = names("NoSchedule", "PreferNoSchedule", "NoExecute");

/// Stands for an empty value of a label, since giving a label that value removes it.
constexpr std::string_view kEmptyLabel = "(empty)";
constexpr std::string_view kTaintLabelPrefix = "taint.";
/// What a node loses of its rule score by having a PreferNoSchedule taint that the pod does not tolerate.
constexpr int kSoftTaintWeight = 100;

struct Taint {
  std::string key;
  std::string value{};
  TaintEffect effect = TaintEffect::NoSchedule;

  /// The name and the value of the label that carries it.
  [[nodiscard]] std::pair<std::string, std::string> as_label() const;
};

/// Each part that is empty or unset matches any.
struct Toleration {
  std::string key;
  std::optional<std::string> value{};
  std::optional<TaintEffect> effect{};

  bool operator==(const Toleration&) const = default;
};

/// The taint that a label carries. Its name must start with kTaintLabelPrefix.
[[nodiscard]] Taint taint_in(std::string_view label, std::string_view value);
[[nodiscard]] bool tolerates(std::span<const Toleration> tolerations, const Taint& taint);

/// Both are written `KEY[=VALUE][:EFFECT]`. A toleration's key may be `*`.
[[nodiscard]] Result<Taint> parse_taint(std::string_view text);
[[nodiscard]] Result<Toleration> parse_toleration(std::string_view text);
[[nodiscard]] std::string spell(const Taint& taint);
[[nodiscard]] std::string spell(const Toleration& toleration);

}  // namespace berth
