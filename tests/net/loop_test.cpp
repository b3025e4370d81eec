#include <gtest/gtest.h>

#include <future>
#include <thread>

#include "run_until.h"

namespace berth::net {
namespace {

TEST(Loop, WakesForWorkPostedFromAnotherThread) {
  Loop loop;
  std::jthread other;
  loop.post([&] { other = std::jthread([&] { loop.post([&] { loop.stop(); }); }); });
  loop.run();
}

TEST(Loop, OffloadsInOrderAndFinishesOnItsOwnThread) {
  Loop loop;
  const auto here = std::this_thread::get_id();
  std::vector<int> worked;
  std::vector<int> finished;
  for (int job = 0; job < 3; ++job) {
    const auto work = [&, job] {
      EXPECT_NE(std::this_thread::get_id(), here);
      worked.push_back(job);
    };
    loop.offload(work, [&, job] {
      EXPECT_EQ(std::this_thread::get_id(), here);
      finished.push_back(job);
    });
  }
  ASSERT_TRUE(run_until(loop, [&] { return finished.size() == 3; }));
  EXPECT_EQ(worked, (std::vector{0, 1, 2}));
  EXPECT_EQ(finished, worked);
}

TEST(Loop, WaitsForRunningWorkWhenDestroyedAndCallsNothingAfter) {
  std::promise<void> began;
  bool ended = false;
  {
    Loop loop;
    const auto work = [&] {
      began.set_value();
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      ended = true;
    };
    loop.offload(work, [] { ADD_FAILURE(); });
    began.get_future().wait();
  }
  EXPECT_TRUE(ended);
}

}  // namespace
}  // namespace berth::net
