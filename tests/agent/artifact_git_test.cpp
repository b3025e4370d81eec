#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <thread>

#include "artifact_fixture.h"
#include "model/text.h"
#include "os/spawn.h"

namespace berth::agent {
namespace {

/// A repository that is served both as plain files over HTTP and by `git daemon`, which offers shallow clones.
class ArtifactsFromGit : public WithArtifactStore {
 protected:
  void SetUp() override {
    if (!git({"init", "--initial-branch=main", "repo"}, site)) GTEST_SKIP() << "git is not installed";
    put(repo / "docs/page", "first");
    fs::create_directory_symlink(outside, repo / "link");
    ASSERT_TRUE(git({"add", "."}, repo) && git({"commit", "-m", "First"}, repo) && git({"tag", "v1"}, repo));
    put(repo / "docs/page", "second");
    ASSERT_TRUE(git({"commit", "-am", "Second"}, repo) && git({"update-server-info"}, repo));
    start_daemon();
  }
  void TearDown() override { shutdown(listener.get(), SHUT_RDWR); }

  static bool git(std::vector<std::string> words, const fs::path& where, int connection = -1) {
    words.insert(words.begin(), {"git", "-C", where, "-c", "user.name=Test", "-c", "user.email=test@localhost"});
    const Result<pid_t> process = start_program({"git", words, {"PATH=/usr/bin:/bin"}, {connection, connection, -1}});
    int status = 0;
    return process && waitpid(*process, &status, 0) > 0 && status == 0;
  }

  void start_daemon() {
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    ASSERT_TRUE(bind(listener.get(), generic, size) == 0 && ::listen(listener.get(), 4) == 0 &&
                getsockname(listener.get(), generic, &size) == 0);
    daemon_source = fmt::format("git::git://127.0.0.1:{}/repo", ntohs(address.sin_port));
    daemon = std::jthread([this] {
      while (const Descriptor connection{accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC)})
        git({"daemon", "--inetd", "--log-destination=none", "--export-all", "--base-path=" + site.string()}, site,
            connection.get());
    });
  }

  fs::path repo = site / "repo";
  Descriptor listener{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  std::string daemon_source;
  std::jthread daemon;
};

TEST_F(ArtifactsFromGit, TakesABranchATagOrACommit) {
  const std::string commit(trim(text_of(repo / ".git/refs/tags/v1")));
  for (const std::string& source : {daemon_source, "git::" + url("repo/.git")}) {
    for (const auto& [ref, text] : std::map<std::string, std::string>{
             {"", "second"}, {"main", "second"}, {"v1", "first"}, {commit.substr(0, 10), "first"}}) {
      ASSERT_EQ(fetch({.source = source, .ref = ref}), "ok") << source << ' ' << ref;
      EXPECT_EQ(text_of(root / "docs/page"), text);
    }
  }
  EXPECT_TRUE(fs::is_symlink(root / "link"));
  EXPECT_FALSE(fs::exists(root / ".git"));
}

TEST_F(ArtifactsFromGit, TakesAPartOfTheRepository) {
  ASSERT_EQ(fetch({.source = daemon_source + "//docs?ref=v1", .path = "part"}), "ok");
  EXPECT_EQ(text_of(root / "part/page"), "first");
  ASSERT_EQ(fetch({.source = daemon_source + "//docs/page", .as_file = true, .path = "one"}), "ok");
  EXPECT_EQ(text_of(root / "one"), "second");
  for (const char* part : {"//link", "//link/file", "//missing", "//../git"})
    expect_refusal({.source = daemon_source + part}, "the path after //");
}

TEST_F(ArtifactsFromGit, SendsTheLoginAndShowsNoneOfTheSource) {
  expect_refusal({.source = "git::http://me:s3cret@" + server->address().authority() + "/s3cret"},
                 "no such repository");
  EXPECT_EQ(requests.at(0).headers["authorization"], "Basic bWU6czNjcmV0");
}

TEST_F(ArtifactsFromGit, RefusesLocalRepositoriesAndBadRefs) {
  expect_refusal({.source = "git::file://" + repo.string()}, "only https, http, ssh and git");
  expect_refusal({.source = "git::" + repo.string()}, "only https, http, ssh and git");
  expect_refusal({.source = daemon_source, .ref = "--quiet"}, "is not a branch");
  expect_refusal({.source = daemon_source, .ref = "missing"}, "no branch, tag or commit");
  EXPECT_TRUE(entries_of(root).empty());
}

}  // namespace
}  // namespace berth::agent
