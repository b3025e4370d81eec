// Seeded properties of the parsers: what is spelled comes back, and whatever is accepted can be spelled.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "model/limits.h"
#include "model/quantity.h"
#include "model/random.h"
#include "model/version.h"

namespace berth {
namespace {

std::string one_of(Random& random, const std::vector<std::string>& options) {
  return options[random.below(options.size())];
}

std::string jumble(Random& random) {
  static const std::vector<std::string> kPieces{"0", "1",  "7", "25", "1024", "99999999", ".",  "e",    "-", "+",
                                                " ", "ms", "s", "m",  "h",    "d",        "Gi", "mbit", "b", "bps"};
  std::string text;
  for (int left = random.between(1, 5); left > 0; --left) text += one_of(random, kPieces);
  return text;
}

template <class Parse>
void expect_accepted_jumbles_to_come_back(Parse parse) {
  Random random(2);
  int accepted = 0;
  for (int i = 0; i < 20'000; ++i) {
    const std::string text = jumble(random);
    const auto parsed = parse(text);
    if (!parsed) continue;
    ++accepted;
    const auto again = parse(spell(*parsed));
    ASSERT_TRUE(again && *again == *parsed) << text << " is spelled " << spell(*parsed);
  }
  EXPECT_GT(accepted, 200);
}

Version random_version(Random& random) {
  Version version;
  for (int left = random.between(1, 4); left > 0; --left) version.numbers.push_back(random.between(0, 2) * 5LL);
  for (int left = random.between(-2, 2); left > 0; --left)
    version.prerelease.push_back(one_of(random, {"alpha", "rc", "rc-1", "2", "11"}));
  return version;
}

std::string written(const Version& version) {
  return fmt::format("{}{}{}", fmt::join(version.numbers, "."), version.prerelease.empty() ? "" : "-",
                     fmt::join(version.prerelease, "."));
}

TEST(RoundTrips, WhateverIsAcceptedIsSpelledAsTheSameAmount) {
  expect_accepted_jumbles_to_come_back(parse_cpu);
  expect_accepted_jumbles_to_come_back(parse_size);
  expect_accepted_jumbles_to_come_back(parse_rate);
  expect_accepted_jumbles_to_come_back(parse_duration);
}

TEST(RoundTrips, AmountsKeepEveryDigitUpToTheLimit) {
  Random random(3);
  for (int i = 0; i < 5000; ++i) {
    const auto value = static_cast<std::int64_t>(random.below(limits::kQuantity + 1));
    ASSERT_EQ(parse_cpu(spell(Millicores{value})).value().value, value);
    ASSERT_EQ(parse_size(spell(Bytes{value})).value().value, value);
    ASSERT_EQ(parse_rate(spell(BitsPerSecond{value})).value().value, value);
  }
}

TEST(RoundTrips, AVersionComesBackFromEachSpelling) {
  Random random(4);
  for (int i = 0; i < 5000; ++i) {
    const Version version = random_version(random);
    const std::string prefix = one_of(random, {"", "v", " "});
    const std::string text = prefix + written(version) + one_of(random, {"", "+build.5", " "});
    const auto parsed = Version::parse(text);
    ASSERT_TRUE(parsed && parsed->numbers == version.numbers && parsed->prerelease == version.prerelease) << text;
  }
}

TEST(RoundTrips, AWrittenRangeAgreesWithTheOrderOfVersions) {
  Random random(5);
  for (int i = 0; i < 5000; ++i) {
    const Version version = random_version(random);
    const Version bound = random_version(random);
    const auto passes = [&](const std::string& sign) {
      return VersionRange::parse(sign + written(bound), VersionRange::Prereleases::Ordered).value().contains(version);
    };
    const auto order = version.compare(bound);
    ASSERT_EQ(std::is_lt(order), std::is_gt(bound.compare(version)));
    ASSERT_EQ(passes("< "), std::is_lt(order));
    ASSERT_EQ(passes(">="), std::is_gteq(order));
    ASSERT_EQ(passes(""), std::is_eq(order));
    ASSERT_EQ(passes("!= "), std::is_neq(order));
  }
}

TEST(Version, BuildMetadataDoesNotHideTheRestOfARange) {
  EXPECT_FALSE(VersionRange::parse(">= 1.2+b < 2", VersionRange::Prereleases::Ordered));
  EXPECT_FALSE(Version::parse("1.2+b,>=."));
  EXPECT_TRUE(Version::parse("6.1.21-v8+"));
}

}  // namespace
}  // namespace berth
