#include "model/pod.h"

#include "model/spec.h"

namespace berth {
namespace {

// Ids count up. Multiplying by an odd number scatters them, so that a short prefix of a name is already unique.
constexpr std::string_view kDigits = "0123456789abcdefghjkmnpqrstvwxyz";
constexpr int kLength = 8;
constexpr std::uint64_t kMask = (std::uint64_t{1} << (5 * kLength)) - 1;
constexpr std::uint64_t kScatter = 0x9e3779b97f;

constexpr std::uint64_t inverse(std::uint64_t odd) {
  std::uint64_t result = odd;
  for (int step = 0; step < 5; ++step) result *= 2 - odd * result;
  return result;
}

}  // namespace

std::string Pod::name() const {
  std::string text(name_in(deployment));
  text += '-';
  const std::uint64_t scattered = id * kScatter;
  for (int place = kLength - 1; place >= 0; --place) text += kDigits[(scattered >> (5 * place)) % kDigits.size()];
  return text;
}

std::optional<PodId> pod_id_in(std::string_view name) {
  if (name.size() < kLength) return std::nullopt;
  std::uint64_t scattered = 0;
  for (const char letter : name.substr(name.size() - kLength)) {
    const std::size_t digit = kDigits.find(letter);
    if (digit == std::string_view::npos) return std::nullopt;
    scattered = scattered * kDigits.size() + digit;
  }
  return (scattered * inverse(kScatter)) & kMask;
}

}  // namespace berth
