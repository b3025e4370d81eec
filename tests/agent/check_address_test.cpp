#include "agent/pod/check_address.h"

#include <gtest/gtest.h>

#include "net/listeners.h"
#include "os/directories.h"
#include "os/whole_file.h"

namespace berth::agent {
namespace {

TEST(CheckAddress, IsLoopbackUnlessThePodListensOnlyOnItsNodesAddress) {
  const auto host = [](const std::vector<std::string>& listeners, const std::string& node) {
    return host_to_check(listeners, node, {"192.0.2.1", "192.0.2.9", "2001:db8::1"});
  };
  EXPECT_EQ(host({}, "192.0.2.1"), "127.0.0.1");
  EXPECT_EQ(host({"0.0.0.0"}, "192.0.2.1"), "127.0.0.1");
  EXPECT_EQ(host({"192.0.2.1", "127.0.0.1"}, "192.0.2.1"), "127.0.0.1");
  EXPECT_EQ(host({"192.0.2.9", "192.0.2.1"}, "192.0.2.1"), "192.0.2.1");
  EXPECT_EQ(host({"192.0.2.9"}, "192.0.2.1"), "127.0.0.1");
  EXPECT_EQ(host({"::"}, "192.0.2.1"), "127.0.0.1");
  EXPECT_EQ(host({"::"}, "2001:db8::1"), "2001:db8::1");
  for (const char* elsewhere : {"", "w1.example.test", "198.51.100.1"}) {
    EXPECT_EQ(host({"192.0.2.9"}, elsewhere), "192.0.2.9");
    EXPECT_EQ(host({"::", "127.0.0.2"}, elsewhere), "127.0.0.1");
  }
}

TEST(CheckAddress, ListenersAreReadFromTheTablesOfBothFamilies) {
  std::string dir = fs::temp_directory_path() / "berth-proc-XXXXXX";
  ASSERT_NE(mkdtemp(dir.data()), nullptr);
  EXPECT_EQ(net::listeners_on(80, dir), std::nullopt);
  ASSERT_TRUE(make_directory(dir + "/net"));
  ASSERT_TRUE(replace_file(dir + "/net/tcp", R"(sl local_address rem_address st
      0: 010200C0:0050 00000000:0000 0A
      1: 00000000:0051 00000000:0000 0A
      2: 0100007F:0050 0100007F:9C40 01)"));
  ASSERT_TRUE(replace_file(dir + "/net/tcp6", R"(sl local_address remote_address st
      0: 00000000000000000000000001000000:0050 00000000000000000000000000000000:0000 0A
      1: 0000000000000000FFFF00000100007F:0050 00000000000000000000000000000000:0000 0A)"));
  EXPECT_EQ(net::listeners_on(80, dir), (std::vector<std::string>{"192.0.2.1", "::1", "127.0.0.1"}));
  EXPECT_EQ(net::listeners_on(82, dir), std::vector<std::string>());
  fs::remove_all(dir);
}

}  // namespace
}  // namespace berth::agent
