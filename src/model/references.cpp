#include "model/references.h"

#include "model/condition.h"
#include "model/text.h"

namespace berth {

std::string fill_references(std::string_view text,
                            const std::function<std::optional<std::string>(const std::string&)>& lookup) {
  std::string out;
  for (std::size_t start = text.find("${"); start != std::string_view::npos; start = text.find("${")) {
    const std::size_t end = text.find_first_of("$}", start + 2);
    if (end == std::string_view::npos) break;
    const auto value =
        text[end] == '}' ? lookup(std::string(trim(text.substr(start + 2, end - start - 2)))) : std::nullopt;
    out += text.substr(0, value ? start : end);
    out += value.value_or("");
    text.remove_prefix(value ? end + 1 : end);
  }
  return out += text;
}

std::string node_fact(const std::string& name) {
  if (name == kNodeAddress || name == "attr.unique.network.ip-address") return std::string(kNodeAddress);
  if (name == "node.unique.id") return "node";
  return name.find('.') == std::string::npos ? "" : label_of(fmt::format("${{{}}}", name)).value_or("");
}

std::string as_referenced(const std::string& name, const std::string& value) {
  if (name != "attr.cpu.arch") return value;
  if (value == "x86_64") return "amd64";
  return value == "aarch64" ? "arm64" : value;
}

}  // namespace berth
