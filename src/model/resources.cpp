#include "model/resources.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/text.h"

namespace berth {

std::int64_t Resources::count(const std::string& name) const {
  const auto found = countable.find(name);
  return found == countable.end() ? 0 : found->second;
}

void Resources::add(const Resources& other, std::int64_t times) {
  for (const Dimension dimension : kDimensions) {
    // Nothing bounds the sum of requests for an undeclared resource, so it is left to wrap.
    const auto sum = static_cast<std::uint64_t>((*this)[dimension]) +
                     static_cast<std::uint64_t>(other[dimension]) * static_cast<std::uint64_t>(times);
    (*this)[dimension] = static_cast<std::int64_t>(sum);
  }
  gpu_share += other.gpu_share * times;
  for (const auto& [name, number] : other.countable) {
    const std::int64_t sum = countable[name] += number * times;
    if (sum == 0) countable.erase(name);
  }
}

std::string describe(Dimension dimension, std::int64_t amount) {
  if (dimension == kCpu) return describe(Millicores{amount});
  return dimension == kNetwork ? describe(BitsPerSecond{amount}) : describe(Bytes{amount});
}

std::string spell_gpus(std::int64_t thousandths) {
  return fmt::to_string(static_cast<double>(thousandths) / kWholeGpu);
}

Result<std::int64_t> parse_gpus(std::string_view text) {
  const double thousandths = to_number(text).value_or(-1) * kWholeGpu;
  if (thousandths < 0 || thousandths > 1e12 || std::abs(thousandths - std::round(thousandths)) > 1e-6)
    return invalid("{} is not a number of GPUs; write it like 2 or 0.25, with at most three decimals", quote(text));
  return std::llround(thousandths);
}

double utilisation(const Resources& taken, const Resources& capacity) {
  return std::max(share_of(taken[kCpu], capacity[kCpu]), share_of(taken[kMemory], capacity[kMemory]));
}

}  // namespace berth
