// Values that users write as text: quantities, durations, versions, conditions and pod names.

#include <gtest/gtest.h>

#include <set>

#include "model/condition.h"
#include "model/limits.h"
#include "model/pod.h"
#include "model/quantity.h"
#include "model/random.h"
#include "model/text.h"
#include "model/version.h"

namespace berth {
namespace {

template <class Value>
using Table = std::vector<std::pair<std::string, Value>>;

template <class Parse>
void expect_amounts(Parse parse, const Table<std::int64_t>& table) {
  for (const auto& [text, amount] : table)
    EXPECT_EQ(parse(text).map([](auto parsed) { return parsed.value; }).value_or(-1), amount) << text;
}

template <class Parse>
void expect_refusals(Parse parse, const Table<std::string>& table) {
  for (const auto& [text, words] : table) {
    const auto parsed = parse(text);
    const std::string message = parsed ? "accepted" : parsed.error().message;
    EXPECT_NE(message.find(words), std::string::npos) << text << ": " << message;
  }
}

TEST(Quantities, SizesAreBinaryInEverySpelling) {
  for (const std::string text : {"256m", "256M", "256MB", "256Mi", "256 MiB", " 0.25g ", "262144k"})
    expect_amounts(parse_size, {{text, 256 << 20}});
  expect_amounts(parse_size, {{"0", 0}, {"1.5g", 3 << 29}, {"7b", 7}, {"2TiB", 1LL << 41}, {"1p", limits::kQuantity}});
}

TEST(Quantities, CpuIsCoresOrMillicores) {
  expect_amounts(
      parse_cpu,
      {{"0.5", 500}, {"500m", 500}, {"2", 2000}, {"1.001", 1001}, {".25", 250}, {"2 cores", 2000}, {"1e-3", 1}});
}

TEST(Quantities, RatesAreDecimal) {
  expect_amounts(
      parse_rate,
      {{"50mbit", 50'000'000}, {"1Gbit", 1'000'000'000}, {"2.5 Gbps", 2'500'000'000}, {"1 kbit/s", 1000}, {"0", 0}});
}

TEST(Quantities, ARefusalSaysHowToWriteIt) {
  expect_refusals(parse_size, {{"256", "write 256m for MiB"},
                               {"-1g", "negative"},
                               {"1x", "unknown unit"},
                               {"1bb", "unknown unit"},
                               {"", "not an amount"},
                               {"1.2.3g", "not an amount"},
                               {"nan", "not an amount"},
                               {"2p", "above the limit of 1 PiB"}});
  expect_refusals(parse_cpu, {{"2g", "write cores"},
                              {"0.0001", "below the smallest"},
                              {"1e300", "above the limit"},
                              {"inf", "not an amount"}});
  expect_refusals(parse_rate, {{"50", "write 50mbit"}, {"50MBps", "unknown unit"}, {"50mb", "unknown unit"}});
}

TEST(Quantities, WhatIsSpelledParsesBackExactly) {
  Random random(1);
  for (int i = 0; i < 5000; ++i) {
    const auto value =
        static_cast<std::int64_t>(random.below(std::uint64_t{1} << random.between(1, 30)) << random.between(0, 20));
    ASSERT_EQ(parse_size(spell(Bytes{value})).value().value, value);
    ASSERT_EQ(parse_cpu(spell(Millicores{value})).value().value, value);
    ASSERT_EQ(parse_rate(spell(BitsPerSecond{value})).value().value, value);
    const Duration span(value % 100'000'000'000);
    ASSERT_EQ(parse_duration(spell(span)).value().count(), span.count());
  }
}

TEST(Quantities, AreDescribedInTheLargestUnitThatFits) {
  EXPECT_EQ(describe(Bytes{31LL << 30}), "31 GiB");
  EXPECT_EQ(describe(Bytes{1500}), "1.46 KiB");
  EXPECT_EQ(describe(Bytes{}), "0 B");
  EXPECT_EQ(describe(Millicores{1000}), "1 core");
  EXPECT_EQ(describe(Millicores{1500}), "1.5 cores");
  EXPECT_EQ(describe(BitsPerSecond{50'000'000}), "50 Mbit/s");
}

TEST(Durations, TakeUnitsOrBareSeconds) {
  for (const auto& [text, span] : Table<Duration>{{"500ms", 500ms},
                                                  {"30s", 30s},
                                                  {"1h30m", 90min},
                                                  {"1h 30m", 90min},
                                                  {"45", 45s},
                                                  {"0.5", 500ms},
                                                  {"1.5m", 90s},
                                                  {"2d", 48h},
                                                  {"0", 0s}}) {
    EXPECT_EQ(parse_duration(text).value_or(-1ms).count(), span.count()) << text;
  }
  for (const std::string text : {"", "soon", "-5", "-5s", "1h30", "s", "5x"})
    expect_refusals(parse_duration, {{text, "not a duration"}});
  expect_refusals(parse_duration, {{"1e30", "above the limit"}});
}

TEST(Versions, AreOrderedAsSemanticVersioningSays) {
  const std::vector<std::string> rising{"0.9",          "1.0.0-alpha",   "1.0.0-alpha.1", "1.0.0-alpha.beta",
                                        "1.0.0-beta.2", "1.0.0-beta.11", "1.0.0-rc.1",    "v1.0.0+build5",
                                        "1.2",          "1.10"};
  for (std::size_t i = 0; i < rising.size(); ++i) {
    for (std::size_t j = 0; j < rising.size(); ++j) {
      EXPECT_TRUE(Version::parse(rising[i]).value().compare(Version::parse(rising[j]).value()) == (i <=> j))
          << rising[i] << " and " << rising[j];
    }
  }
  for (const std::string text : {"", "x", "1..2", ".1", "1.", "1.0-", "1.0 beta", "99999999999999999999"})
    EXPECT_FALSE(Version::parse(text)) << text;
}

TEST(Conditions, EachOperatorPassesWhatItShould) {
  struct Case {
    std::string op;
    std::vector<std::string> values;
    std::vector<std::string> pass;
    std::vector<std::string> fail;
  };
  const std::vector<Case> cases{
      {"=", {"8"}, {"8"}, {"8.0", "80"}},
      {"==", {"a"}, {"a"}, {"A"}},
      {"is", {"a"}, {"a"}, {"b"}},
      {"!=", {"a"}, {"b"}, {"a"}},
      {"not", {"a"}, {"b"}, {"a"}},
      {"<", {"10"}, {"9", "-1", "0x"}, {"10", "9x"}},
      {"<=", {"10"}, {"10.0", "9"}, {"11"}},
      {">", {"b"}, {"c"}, {"b", "9"}},
      {">=", {"8"}, {"8", "16"}, {"7.5"}},
      {"in", {"a", "b"}, {"a", "b"}, {"ab"}},
      {"not_in", {"a", "b"}, {"c"}, {"b"}},
      {"regexp", {"r[0-9]$"}, {"r1", "our2"}, {"r12"}},
      {"version", {">= 1.2, < 2"}, {"1.2", "1.10.3"}, {"1.1.9", "2.0", "1.3.0-rc1", "new"}},
      {"version", {"~> 1.4"}, {"1.4", "1.9"}, {"1.3", "2.0"}},
      {"version", {"~> 1.4.2"}, {"1.4.9"}, {"1.4.1", "1.5"}},
      {"version", {">= 1.3.0-beta"}, {"1.3.0-rc1", "1.4"}, {"1.4.0-rc1"}},
      {"semver", {">= 1.2, != 1.5"}, {"1.3.0-rc1"}, {"1.2.0-rc1", "1.5.0"}},
      {"semver",
       {">= 6.1-0, < 6.2-0"},
       {"6.1.0-13-amd64", "6.1.0-0-cloud", "6.1", "6.1.9"},
       {"6.0.9-1-amd64", "6.2.0-1-amd64"}},
      {"set_contains", {"a", "b"}, {"b, c,a"}, {"a", "ab"}},
      {"set_contains_all", {"a", "b"}, {"a,b"}, {"b"}},
      {"set_contains_any", {"a", "b"}, {"c,b"}, {"c,d"}},
      {"is_set", {}, {"x"}, {}},
      {"is_not_set", {}, {}, {"x"}},
  };
  for (const Case& given : cases) {
    const LabelTest test = compile({"label", operator_named(given.op).value(), given.values}).value();
    for (const std::string& label : given.pass) EXPECT_TRUE(test(label)) << label << ' ' << given.op;
    for (const std::string& label : given.fail) EXPECT_FALSE(test(label)) << label << ' ' << given.op;
  }
}

TEST(Conditions, OnlyTheNegativeOnesPassANodeWithoutTheLabel) {
  std::set<std::string_view> passing;
  for (const std::string_view name : kNames<Operator>) {
    if (passes_without_label(operator_named(name).value())) passing.insert(name);
  }
  EXPECT_EQ(passing, (std::set<std::string_view>{"!=", "not_in", "is_not_set"}));
}

TEST(Conditions, OneThatIsTooCostlyIsNotCompiledWhereverItComesFrom) {
  std::string classes;
  std::string bounds = "1";
  for (int i = 0; i < 100'000; ++i) {
    classes += "\\pL";
    bounds += ",1";
  }
  EXPECT_FALSE(compile({"label", Operator::Regexp, {"\\pL{400}0"}}));
  EXPECT_FALSE(compile({"label", Operator::Regexp, {'[' + classes + ']'}}));
  EXPECT_FALSE(compile({"label", Operator::Semver, {bounds}}));
  // Above the limit for a new deployment, but a stored one keeps its meaning.
  EXPECT_TRUE(compile({"label", Operator::Regexp, {"^\\pL{1,30}$"}}).value()("zürich"));
}

TEST(Conditions, NomadsAttributesMeanLabels) {
  for (const auto& [attribute, label] : Table<std::string>{{"rack", "rack"},
                                                           {"${meta.rack}", "rack"},
                                                           {"${attr.kernel.name}", "kernel.name"},
                                                           {"${node.datacenter}", "datacenter"},
                                                           {"${node.pool}", "pool"},
                                                           {"${node.class}", "class"},
                                                           {"${node.unique.name}", "node"}}) {
    EXPECT_EQ(label_of(attribute).value_or(""), label);
  }
  for (const std::string text : {"${meta.}", "${meta.rack", "${node.size}"})
    expect_refusals(label_of, {{text, "names no label"}});
}

TEST(Conditions, OnlyTheStarIsSpecialInADatacenter) {
  const LabelTest test = compile(in_datacenters(std::vector<std::string>{"eu.*", "us"})).value();
  for (const std::string name : {"eu.", "eu.west", "us"}) EXPECT_TRUE(test(name)) << name;
  for (const std::string name : {"eu-west", "us-1", "xeu.1"}) EXPECT_FALSE(test(name)) << name;
}

TEST(PodNames, HoldTheDeploymentAndGiveBackTheId) {
  for (const PodId id : {PodId{1}, PodId{2}, PodId{123'456'789}, (PodId{1} << 40) - 1}) {
    const std::string name = Pod{.id = id, .deployment = "shop/web"}.name();
    EXPECT_TRUE(name.starts_with("web-") && name.size() == 12) << name;
    EXPECT_EQ(pod_id_in(name), id);
  }
  EXPECT_FALSE(pod_id_in("web"));
  EXPECT_FALSE(pod_id_in("web-server"));
}

TEST(Text, QuotingDisarmsControlCharactersAndCutsBetweenLetters) {
  EXPECT_EQ(quote("a\x1b[0m\n\xc2\x9b"), R"("a\x1b[0m\x0a\u009b")");
  EXPECT_EQ(quote(std::string(79, 'a') + "éé"), '"' + std::string(79, 'a') + "...\"");
}

}  // namespace
}  // namespace berth
