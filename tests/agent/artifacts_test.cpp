#include <thread>

#include "agent/artifacts/fetch_artifact.h"
#include "agent/artifacts/web_url.h"
#include "artifact_fixture.h"

namespace berth::agent {
namespace {

constexpr const char* kSha256OfAbc = "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

class Artifacts : public WithArtifactStore {
 protected:
  Artifacts() { put(site / "tool", "abc"); }

  /// The cause of the failure under smaller limits.
  std::string fetch_within(ArtifactLimits limits, const std::string& path) {
    const ArtifactRequest request = completed({.source = url(path)});
    ArtifactCache cache(dir / "cache");
    FetchControl control(
        "it", [](const std::string&) {}, limits);
    Result<> result;
    std::thread worker([&] {
      result = fetch_artifact(request, cache, control);
      loop.post([this] { loop.stop(); });
    });
    loop.run();
    worker.join();
    return result ? "ok" : result.error().message;
  }
};

TEST_F(Artifacts, DownloadsAFileEachTimeWithoutAChecksum) {
  ASSERT_EQ(fetch({.source = url("tool?version=1"), .path = "bin"}), "ok");
  EXPECT_EQ(text_of(root / "bin/tool"), "abc");
  EXPECT_EQ(fs::status(root / "bin/tool").permissions(), fs::perms{0755});
  EXPECT_EQ(progress.at(0), "downloading it: 100% of " + describe(Bytes{3}));
  put(site / "tool", "");
  ASSERT_EQ(fetch({.source = url("tool"), .as_file = true, .path = "bin/other"}), "ok");
  EXPECT_EQ(text_of(root / "bin/other"), "");
}

TEST_F(Artifacts, VerifiesBeforeCachingOrWriting) {
  put(site / "wrong", "abd");
  expect_refusal({.source = url("wrong"), .checksum = kSha256OfAbc}, "its checksum is sha256:");
  EXPECT_TRUE(entries_of(root).empty());
  EXPECT_TRUE(entries_of(dir / "cache/files").empty());
  for (const char* checksum :
       {kSha256OfAbc, "md5:900150983CD24FB0D6963F7D28E17F72", "sha1:a9993e364706816aba3e25717850c26c9cd0d89d"})
    EXPECT_EQ(fetch({.source = url("tool"), .checksum = checksum}), "ok");
  expect_refusal({.source = url("tool"), .checksum = "sha512:../../file"}, "128 hexadecimal digits");
}

TEST_F(Artifacts, DownloadsOnceForManyPodsAndAcrossRestarts) {
  int left = 8;
  std::vector<std::unique_ptr<net::Pending>> pending(left);
  for (int pod = 0; pod < left; ++pod) {
    pending[pod] =
        store->fetch(completed({.source = url("tool"), .checksum = kSha256OfAbc, .path = std::to_string(pod)}), nullptr,
                     [&](const Result<>& result) {
                       EXPECT_TRUE(result);
                       if (--left == 0) loop.stop();
                     });
  }
  loop.run();
  put(dir / "cache/scratch/unfinished/download", "a");
  store.emplace(loop, dir / "cache");
  EXPECT_EQ(fetch({.source = url("tool"), .checksum = kSha256OfAbc}), "ok");
  EXPECT_EQ(text_of(root / "7/tool"), "abc");
  EXPECT_EQ(requests.size(), 1U);
}

TEST_F(Artifacts, EvictsTheLeastRecentlyUsed) {
  ArtifactCache cache(dir / "small", Bytes{8});
  FetchControl control("it", nullptr);
  std::string filled;
  for (const std::string key : {"a", "b", "a", "c", "a", "b"}) {
    ASSERT_TRUE(cache.obtain(key, control, [&](const Descriptor& file) {
      filled += key;
      return write_all(file, "1234") ? Result<>() : invalid("not written");
    }));
  }
  EXPECT_EQ(filled, "abcb");
}

TEST_F(Artifacts, SendsHeadersOnlyToTheFirstServer) {
  const auto other = listen();
  redirects = {{"a/first", "../second"}, {"second", other->address().url() + "/tool"}};
  const std::string source = "http://me:p%40ss@" + server->address().authority() + "/a/first";
  ASSERT_EQ(fetch({.source = source, .headers = {{"X-Token", "s3cret"}}}), "ok");
  EXPECT_EQ(text_of(root / "first"), "abc");
  ASSERT_EQ(requests.size(), 3U);
  EXPECT_EQ(requests[1].headers["authorization"], "Basic bWU6cEBzcw==");
  EXPECT_EQ(requests[1].headers["x-token"], "s3cret");
  EXPECT_FALSE(requests[2].headers.contains("authorization") || requests[2].headers.contains("x-token"));
}

TEST_F(Artifacts, NeverRedirectsFromHttpsToHttp) {
  const WebUrl secure = WebUrl::parse("https://localhost/a/b?c").value();
  EXPECT_EQ(secure.host(), "localhost");
  EXPECT_FALSE(secure.redirected("http://localhost/a"));
  EXPECT_EQ(secure.redirected("d e?f=%2F").value().target, "/a/d%20e?f=%2F");
}

TEST_F(Artifacts, SaysWhyWithoutTheSource) {
  redirects = {{"loop", "/loop"}, {"local", "file://" + (outside / "file").string()}};
  expect_refusal({.source = url("missing?token=s3cret")}, "cannot fetch it: its server answered with the status 404");
  expect_refusal({.source = url("loop")}, "limit of 10 times");
  expect_refusal({.source = url("local")}, "not an http or https URL");
  expect_refusal({.source = "s3cret"}, "does not start with http");
  expect_refusal({.source = url("")}, "no file name");
  expect_refusal({.source = url("..%2Ftool")}, "no file name");
  expect_refusal({.source = url("tool"), .headers = {{"a", "s3cret\r\nb: c"}}}, "control character");
}

TEST_F(Artifacts, WritesThroughNoPlantedLink) {
  fs::create_directory_symlink(outside, root / "planted");
  fs::create_symlink(outside / "file", root / "tool");
  expect_refusal({.source = url("tool"), .path = "planted"}, "symbolic link");
  expect_refusal({.source = url("tool"), .path = "../outside"}, "\"..\"");
  EXPECT_EQ(fetch({.source = url("tool")}), "ok");
  EXPECT_FALSE(fs::is_symlink(root / "tool"));
}

TEST_F(Artifacts, GivesUpWhenDestroyed) {
  std::unique_ptr<net::Pending> pending;
  pending = store->fetch(
      completed({.source = url("stall")}),
      [&](const std::string&) {
        pending.reset();
        loop.stop();
      },
      [](const Result<>&) { ADD_FAILURE() << "called after it was given up"; });
  loop.run();
  EXPECT_EQ(fetch({.source = url("tool")}), "ok");
  const auto before = std::chrono::steady_clock::now();
  store.reset();
  EXPECT_LT(std::chrono::steady_clock::now() - before, 10s);
  EXPECT_EQ(entries_of(root).size(), 1U);
}

TEST_F(Artifacts, NamesTheLimitThatItPassed) {
  for (const char* path : {"tool", "stall"})
    EXPECT_EQ(fetch_within({.downloaded = {2}}, path), "it is larger than the limit of " + describe(Bytes{2}));
  EXPECT_EQ(fetch_within({.unpacked = {2}}, "tool"), "it unpacks to more than the limit of " + describe(Bytes{2}));
  EXPECT_EQ(fetch_within({.files = 0}, "tool"), "it unpacks to more than the limit of 0 files");
  EXPECT_EQ(fetch_within({.time = 50ms}, "stall"), "it took longer than the limit of 50ms");
  EXPECT_EQ(fetch_within({.without_progress = 50ms}, "stall"), "it made no progress for the limit of 50ms");
  EXPECT_TRUE(entries_of(root).empty());
}

}  // namespace
}  // namespace berth::agent
