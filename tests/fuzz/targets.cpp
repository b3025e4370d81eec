#include "fuzz/targets.h"

#include <stdexcept>

#include "formats/spec/read_specs.h"
#include "formats/spec/write.h"
#include "model/text.h"
#include "model/version.h"

namespace berth::fuzz {
namespace {

void require(bool holds, const std::string& what) {
  if (!holds) throw std::logic_error(what);
}

template <class Parse>
bool spells_back(std::string_view text, Parse parse) {
  const auto value = parse(text);
  if (!value) {
    require(printable(value.error().message) == value.error().message, "a message holds a control character");
    return false;
  }
  const auto again = parse(spell(*value));
  require(again && *again == *value, "its spelling gives another value");
  return true;
}

}  // namespace

bool hcl(std::string_view text) {
  SpecReader reader(Purpose::Plan);
  if (const auto read = reader.add({"job", std::string(text), Format::HCL}); !read) {
    require(read.error().message.starts_with("job:"), "a message does not name the file");
    return false;
  }
  for (const Spec& spec : reader.specs()) {
    SpecReader again(Purpose::Plan);
    const auto read = again.add({"converted", dump(write_spec(spec)), Format::JSON});
    require(read && again.specs().front() == spec, "what convert prints reads back as something else");
  }
  return true;
}

bool quantity(std::string_view text) {
  const bool cpu = spells_back(text, parse_cpu);
  const bool size = spells_back(text, parse_size);
  return spells_back(text, parse_rate) || cpu || size;
}

bool duration(std::string_view text) { return spells_back(text, parse_duration); }

bool version(std::string_view text) {
  const std::string_view first = text.substr(0, text.find('|'));
  const std::string_view second = text.substr(text.find('|') + 1);
  const auto left = Version::parse(first);
  if (const auto right = Version::parse(second); left && right)
    require(std::is_lt(left->compare(*right)) == std::is_gt(right->compare(*left)), "the order is not antisymmetric");
  for (const auto rule : {VersionRange::Prereleases::Ordered, VersionRange::Prereleases::OptIn}) {
    const auto range = VersionRange::parse(second, rule);
    if (!left) continue;
    if (range) std::ignore = range->contains(*left);
    const auto itself = VersionRange::parse(fmt::format("= {}", first), rule);
    require(itself && itself->contains(*left), "a version is not equal to itself");
  }
  return left.has_value();
}

}  // namespace berth::fuzz
