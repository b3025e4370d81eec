#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/result.h"

namespace berth {

/// A software version such as `1.27`, `v2.0.1` or `3.0.0-rc.1+build5`, ordered as in Semantic Versioning 2.0.
struct Version {
  std::vector<std::int64_t> numbers;
  std::vector<std::string> prerelease;

  [[nodiscard]] static std::optional<Version> parse(std::string_view text);
  [[nodiscard]] std::strong_ordering compare(const Version& other) const;
};

/// Comparisons that must all hold, such as `>= 1.2, < 2` or `~> 1.4`.
class VersionRange {
 public:
  enum class Prereleases {
    Ordered,  ///< A prerelease is just a version below its release.
    OptIn,    ///< It passes only a comparison with a prerelease of the same numbers.
  };

  [[nodiscard]] static Result<VersionRange> parse(std::string_view text, Prereleases prereleases);
  [[nodiscard]] bool contains(const Version& version) const;

 private:
  struct Bound {
    std::string_view sign;
    Version version;
  };

  [[nodiscard]] bool passes(const Version& version, const Bound& bound) const;

  std::vector<Bound> bounds_;
  Prereleases prereleases_ = Prereleases::Ordered;
};

}  // namespace berth
