#include "formats/keys/resource_keys.h"

#include "formats/keys/syntax.h"

namespace berth::keys {
namespace {

constexpr int kMostCountable = 1'000'000'000;

struct Cores : Parsed<parse_cpu> {
  static Json write(Millicores cpu) {
    if (cpu.value <= 0) return {};
    return cpu.value % 1000 == 0 ? Json(cpu.value / 1000) : Json(static_cast<double>(cpu.value) / 1000);
  }
  static Json schema(Definitions& /*definitions*/) {
    return json_literal(R"json({
      "type": ["number", "string"], "minimum": 0, "pattern": "^([0-9]+\\.?[0-9]*|\\.[0-9]+) *(m|cores?)?$"
    })json");
  }
};

struct Rate : Parsed<parse_rate> {
  static Json write(BitsPerSecond rate) { return rate.value > 0 ? Json(spell(rate)) : Json(); }
  static Json schema(Definitions& /*definitions*/) {
    return json_literal(R"json({
      "type": ["string", "integer"], "minimum": 0, "maximum": 0,
      "pattern": "^(0|([0-9]+\\.?[0-9]*|\\.[0-9]+) *[kKmMgGtT]?([bB]it(s|/s)?|bps))$"
    })json");
  }
};

/// An amount, or `none`, which is held as 0.
template <class Amount>
struct Limit {
  template <class Unit>
  static bool read(Reader& in, const Value& value, Quantity<Unit>& limit) {
    return value.text == "none" || Amount::read(in, value, limit);
  }
  template <class Unit>
  static Json write(Quantity<Unit> limit) {
    return limit.value > 0 ? Amount::write(limit) : Json("none");
  }
  static Json schema(Definitions& definitions) {
    return {{"anyOf", Json::array({Amount::schema(definitions), {{"enum", Json::array({"none"})}}})}};
  }
};

const KeyTable<Resources>& dimension_keys() {
  static const KeyTable<Resources> kKeys(
      {}, {
              key<Cores, &Resources::cpu>("cpu", "Cores, or millicores.").examples(R"([0.5, "500m"])"),
              key<Size, &Resources::memory>("memory", "Always binary: 256m is 256 MiB."),
              key<Size, &Resources::disk>("disk", "Always binary: 10g is 10 GiB."),
              key<Rate, &Resources::network>("network", "Decimal bits a second.").examples(R"(["50mbit", "1gbit"])"),
          });
  return kKeys;
}

void read_countable(Reader& in, const Value& value, Resources& resources) {
  if (const auto name = check_countable_name(value.key); !name) return in.problem(value, name.error().message);
  int count = 0;
  const auto whole = [&](std::string_view text) -> Result<int> {
    auto number = parse_whole(text, 0, kMostCountable);
    if (number || value.key == "gpu") return number;
    if (value.key == "memory_max") return invalid("goes beside resources, as in limits: {{memory: 1g}}");
    return invalid("not cpu, memory, disk or network, so it is counted in whole units, and {}", number.error().message);
  };
  if (in.parse(value, count, whole) && count > 0) resources.countable[std::string(value.key)] = count;
}

}  // namespace

Json Size::schema(Definitions& definitions) {
  return definitions.add("size", json_literal(R"json({
      "type": ["string", "integer"], "minimum": 0, "maximum": 0,
      "pattern": "^(0|([0-9]+\\.?[0-9]*|\\.[0-9]+) *([bB]|[kKmMgGtTpP][iI]?[bB]?))$", "examples": ["256m", "1.5g"]
    })json"));
}

const KeyTable<Limits>& limit_keys() {
  static const KeyTable<Limits> kKeys(
      {.name = "limits"}, {
                              key<Optional<Limit<Cores>>, &Limits::cpu>("cpu", "Cores, millicores or none."),
                              key<Optional<Limit<Size>>, &Limits::memory>("memory", "A size, or none."),
                          });
  return kKeys;
}

bool ResourceMap::read(Reader& in, const Value& map, Resources& resources) {
  for (const Value& member : in.members(map)) read_member(in, map, member, resources);
  return map.is_map();
}

bool RequestMap::read(Reader& in, const Value& map, Resources& resources) {
  for (const Value& member : in.members(map)) {
    const bool is_fraction = member.key == "gpu" && member.text.find('.') != std::string_view::npos;
    std::int64_t thousandths = 0;
    if (!is_fraction) read_member(in, map, member, resources);
    if (!is_fraction || !in.parse(member, thousandths, parse_gpus)) continue;
    if (thousandths < kWholeGpu) {
      resources.gpu_share = thousandths;
    } else if (thousandths % kWholeGpu == 0) {
      resources.countable["gpu"] = thousandths / kWholeGpu;
    } else {
      in.problem(member, "a share is of one GPU; above 1, ask for whole ones");
    }
  }
  return map.is_map();
}

void ResourceMap::read_member(Reader& in, const Value& map, const Value& member, Resources& resources) {
  const Key<Resources>* dimension = dimension_keys().find(member.key);
  if (dimension == nullptr) return read_countable(in, member, resources);
  dimension->read(in, map, member, resources);
}

Json ResourceMap::write(const Resources& resources) {
  Json map = dimension_keys().write(resources);
  // Appended, since `map[name]` would search all the members before it.
  for (const auto& [name, count] : resources.countable) map.get_ref<Json::object_t&>().emplace_back(name, count);
  if (resources.gpu_share > 0) map["gpu"] = static_cast<double>(resources.gpu_share) / kWholeGpu;
  return map;
}

Json ResourceMap::schema(Definitions& definitions) {
  const Json count = Whole<0, kMostCountable>::schema(definitions);
  Json map = dimension_keys().schema(definitions);
  map["properties"]["gpu"] = describe_key(
      {{"anyOf",
        Json::array(
            {count, {{"type", "number"}, {"minimum", 0.001}, {"maximum", 1}, {"examples", Json::array({0.25})}}})}},
      "Whole GPUs, or a share of one.", "", {});
  map["additionalProperties"] = describe_key(count, "Whole units of anything that nodes count.", "", {});
  return definitions.add("resources", std::move(map));
}

}  // namespace berth::keys
