#include <gtest/gtest.h>

#include "agent/kernel/links.h"
#include "agent/kernel/sockets.h"

namespace berth::agent {
namespace {

/// What is counted when the first link moves 1 byte, the second 10, the third 100...
std::int64_t counted_of(std::vector<Link> links) {
  LinkMeter meter;
  for (int index = 0; Link & link : links) link.index = ++index;
  EXPECT_EQ(meter.advance(links).value, 0);
  for (std::int64_t bytes = 1; Link & link : links) link.traffic.value = std::exchange(bytes, bytes * 10);
  return meter.advance(links).value;
}

TEST(NodeTraffic, IsCountedAtTheHardware) {
  EXPECT_EQ(counted_of({{.member = true},
                        {.member = true},
                        {.kind = "bond"},
                        {.kind = "bridge"},
                        {.kind = "veth", .member = true, .leads_out = true},
                        {.kind = "veth", .leads_out = true},
                        {.kind = "wireguard"}}),
            11);
}

TEST(NodeTraffic, InANamespaceIsCountedAtTheWayOut) {
  EXPECT_EQ(counted_of({{.kind = "veth", .leads_out = true},
                        {.kind = "bridge"},
                        {.kind = "veth", .member = true, .leads_out = true},
                        {.kind = "tun"}}),
            1);
  EXPECT_EQ(counted_of({{.kind = "tun"}}), 1);
}

TEST(NodeTraffic, DoesNotJumpAsLinksComeAndGo) {
  LinkMeter meter;
  std::ignore = meter.advance({{.index = 1, .traffic = {500}}, {.index = 2, .traffic = {100}}});
  EXPECT_EQ(meter.advance({{.index = 2, .traffic = {107}}, {.index = 3, .traffic = {900}}}).value, 7);
}

TEST(PodTraffic, OnlyGrowsAndCountsEachByteOnce) {
  SocketMeter meter;
  meter.update({1, 2}, {{1, {100}}, {2, {10}}, {9, {5000}}});
  EXPECT_EQ(meter.total().value, 110);
  meter.update({2, 3}, {{3, {1}}});
  EXPECT_EQ(meter.total().value, 111);
  meter.update({2}, {{2, {15}}});
  EXPECT_EQ(meter.total().value, 116);
}

}  // namespace
}  // namespace berth::agent
