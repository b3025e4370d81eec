#include "model/taints.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "model/text.h"

namespace berth {

std::pair<std::string, std::string> Taint::as_label() const {
  std::string label = std::string(kTaintLabelPrefix) + key;
  if (effect != TaintEffect::NoSchedule) label += fmt::format(":{}", name_of(effect));
  return {std::move(label), value.empty() ? std::string(kEmptyLabel) : value};
}

Taint taint_in(std::string_view label, std::string_view value) {
  label.remove_prefix(kTaintLabelPrefix.size());
  const std::size_t colon = label.rfind(':');
  const auto effect = colon == std::string_view::npos ? std::nullopt : named<TaintEffect>(label.substr(colon + 1));
  return {std::string(effect ? label.substr(0, colon) : label), std::string(value == kEmptyLabel ? "" : value),
          effect.value_or(TaintEffect::NoSchedule)};
}

bool tolerates(std::span<const Toleration> tolerations, const Taint& taint) {
  return std::ranges::any_of(tolerations, [&](const Toleration& each) {
    return (each.key.empty() || each.key == taint.key) && (!each.value || each.value == taint.value) &&
           (!each.effect || each.effect == taint.effect);
  });
}

Result<Toleration> parse_toleration(std::string_view text) {
  static const RE2 kForm(R"((\*|\w[\w./-]{0,252})(=[\w./-]{0,253})?(?::(\w+))?)");
  std::string key;
  std::string value;
  std::string effect;
  if (!RE2::FullMatch({text.data(), text.size()}, kForm, &key, &value, &effect))
    return invalid("{} is not of the form KEY, KEY=VALUE or KEY=VALUE:EFFECT", quote(text));
  Toleration toleration{key == "*" ? "" : key, std::nullopt, named<TaintEffect>(effect)};
  if (!value.empty()) toleration.value = value.substr(1);
  if (!effect.empty() && !toleration.effect)
    return invalid("unknown effect {}; the effects are {}", quote(effect), fmt::join(kNames<TaintEffect>, ", "));
  return toleration;
}

Result<Taint> parse_taint(std::string_view text) {
  return parse_toleration(text).and_then([](const Toleration& parts) -> Result<Taint> {
    if (parts.key.empty()) return invalid("a taint needs a key; only a toleration may have * for one");
    return Taint{parts.key, parts.value.value_or(""), parts.effect.value_or(TaintEffect::NoSchedule)};
  });
}

std::string spell(const Toleration& toleration) {
  std::string text = toleration.key.empty() ? "*" : toleration.key;
  if (toleration.value) text += '=' + *toleration.value;
  return toleration.effect ? fmt::format("{}:{}", text, name_of(*toleration.effect)) : text;
}

std::string spell(const Taint& taint) {
  return spell(Toleration{taint.key, taint.value.empty() ? std::nullopt : std::optional(taint.value), taint.effect});
}

}  // namespace berth
