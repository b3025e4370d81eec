#include "formats/foreign/rewriting.h"

#include <re2/re2.h>

#include "model/text.h"

namespace berth {

void build(DocumentBuilder& builder, const Datum& value, std::size_t offset) {
  if (!value.is_map() && !value.is_list())
    return builder.scalar(value ? value.text() : "", offset, value ? Value::Type::Scalar : Value::Type::Null);
  const auto offset_of = [&](const Datum& part) { return part.offset() != 0 ? part.offset() : offset; };
  builder.open(value.is_map() ? Value::Type::Map : Value::Type::List, offset);
  if (value.is_list()) {
    for (const Datum& item : value.items()) build(builder, item, offset_of(item));
  } else {
    for (const auto& [key, member] : value.members()) {
      builder.key(key, offset_of(member));
      build(builder, member, offset_of(member));
    }
  }
  builder.close();
}

std::string made_dns_safe(const std::string& name) {
  constexpr std::size_t kLongestDnsLabel = 63;
  static const RE2 kUnsafe("[^a-z0-9-]+");
  std::string safe = lower(name.substr(0, 4 * kLongestDnsLabel));
  RE2::GlobalReplace(&safe, kUnsafe, "-");
  safe = safe.substr(std::min(safe.find_first_not_of('-'), safe.size()), kLongestDnsLabel);
  safe.erase(safe.find_last_not_of('-') + 1);
  return safe;
}

}  // namespace berth
