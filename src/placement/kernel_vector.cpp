// Highway compiles this file once for each instruction set, and picks among them at run time.

#include "placement/kernel.h"
#include "placement/node_set.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "placement/kernel_vector.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace berth::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// At most 8 lanes, so that a vector's mask is one byte.
using Tag = hn::CappedTag<double, 8>;

template <class Mask>
HWY_INLINE std::uint64_t bits_of(Mask mask) {
  std::uint8_t bytes[8] = {};
  hn::StoreMaskBits(Tag(), mask, bytes);
  return bytes[0];
}

std::uint64_t score_block(const Probe& probe, std::size_t first, Bar bar, double* HWY_RESTRICT scores) {
  const Tag d;
  const std::size_t lanes = hn::Lanes(d);
  for (std::size_t i = 0; i < kBlock; i += lanes) hn::StoreU(hn::LoadU(d, probe.base + first + i), d, scores + i);
  for (const Term& cost : probe.costs) {
    const auto amount = hn::Set(d, cost.amount);
    const double* column = cost.column + first;
    for (std::size_t i = 0; i < kBlock; i += lanes) {
      hn::StoreU(hn::Sub(hn::LoadU(d, scores + i), hn::Mul(hn::LoadU(d, column + i), amount)), d, scores + i);
    }
  }

  const auto bar_score = hn::Set(d, bar.score);
  const auto bar_order = hn::Set(d, bar.order);
  std::uint64_t passed = 0;
  for (std::size_t i = 0; i < kBlock; i += lanes) {
    const auto score = hn::LoadU(d, scores + i);
    const auto earlier = hn::Lt(hn::LoadU(d, probe.order + first + i), bar_order);
    passed |= bits_of(hn::Or(hn::Gt(score, bar_score), hn::And(hn::Eq(score, bar_score), earlier))) << i;
  }

  for (const Term& need : probe.needs) {
    if (passed == 0) break;
    const auto amount = hn::Set(d, need.amount);
    std::uint64_t met = 0;
    for (std::size_t i = 0; i < kBlock; i += lanes) {
      met |= bits_of(hn::Ge(hn::LoadU(d, need.column + first + i), amount)) << i;
    }
    passed &= met;
  }
  return passed;
}

double least(const double* block) {
  const Tag d;
  auto found = hn::LoadU(d, block);
  for (std::size_t i = hn::Lanes(d); i < kBlock; i += hn::Lanes(d)) found = hn::Min(found, hn::LoadU(d, block + i));
  return hn::GetLane(hn::MinOfLanes(d, found));
}

double greatest(const double* block) {
  const Tag d;
  auto found = hn::LoadU(d, block);
  for (std::size_t i = hn::Lanes(d); i < kBlock; i += hn::Lanes(d)) found = hn::Max(found, hn::LoadU(d, block + i));
  return hn::GetLane(hn::MaxOfLanes(d, found));
}

void fill_kernel(Kernel* kernel) { *kernel = {hwy::TargetName(HWY_TARGET), score_block, least, greatest}; }

}  // namespace berth::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace berth {

HWY_EXPORT(fill_kernel);

Kernel Kernel::vector() {
  Kernel kernel{};
  HWY_DYNAMIC_DISPATCH(fill_kernel)(&kernel);
  return kernel;
}

}  // namespace berth
#endif
