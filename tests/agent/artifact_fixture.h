#pragma once

#include "agent/artifacts/artifact_store.h"
#include "net/http_server.h"
#include "scratch_dir.h"

namespace berth::agent {

/// A store, a pod's directory, and a server on loopback for the files under `site`.
class WithArtifactStore : public InScratchDir {
 protected:
  WithArtifactStore() {
    fs::create_directory(root);
    fs::create_directory(site);
    put(outside / "file", "untouched");
  }
  ~WithArtifactStore() override {
    store.reset();
    EXPECT_EQ(text_of(outside / "file"), "untouched");
    EXPECT_EQ(entries_of(outside).size(), 1U);
    EXPECT_TRUE(entries_of(dir / "cache/scratch").empty());
  }

  std::unique_ptr<net::HttpServer> listen() {
    const auto answer = [this](const std::shared_ptr<net::Exchange>& exchange) {
      requests.push_back(exchange->request());
      fs::path path;
      for (const std::string& segment : exchange->request().path) path /= segment;
      if (path == "stall") return stalled.push_back(exchange->stream({.body = "a start"}));
      if (redirects.contains(path)) return exchange->respond({302, {{"location", redirects[path]}}});
      const Result<std::string> text = read_file(site / path);
      exchange->respond({text ? 200 : 404, {}, text.value_or("")});
    };
    return net::HttpServer::listen(loop, {.address = {"127.0.0.1"}, .on_request = answer}).value();
  }

  [[nodiscard]] std::string url(const std::string& path) const { return server->address().url() + '/' + path; }
  static std::string text_of(const fs::path& file) { return read_file(file).value_or("(missing)"); }

  [[nodiscard]] ArtifactRequest completed(ArtifactRequest request) const {
    request.shown = "it";
    request.root = root;
    return request;
  }

  /// "ok", or the message of a failure that is the pod's fault.
  std::string fetch(ArtifactRequest request) {
    std::string outcome;
    std::unique_ptr<net::Pending> pending;
    pending = store->fetch(
        completed(std::move(request)), [this](const std::string& text) { progress.push_back(text); },
        [&](const Result<>& result) {
          pending.reset();
          outcome = result ? "ok" : result.error().message;
          EXPECT_TRUE(result || result.error().code == ErrorCode::Invalid) << outcome;
          loop.stop();
        });
    loop.run();
    return outcome;
  }

  void expect_refusal(ArtifactRequest request, std::string_view cause) {
    const std::string outcome = fetch(std::move(request));
    EXPECT_NE(outcome.find(cause), std::string::npos) << outcome;
    EXPECT_EQ(outcome.find("s3cret"), std::string::npos) << outcome;
  }

  fs::path root = dir / "root";
  fs::path site = dir / "site";
  fs::path outside = dir / "outside";
  net::Loop loop;
  std::map<std::string, std::string> redirects;
  std::vector<net::Request> requests;
  std::vector<std::shared_ptr<net::Stream>> stalled;
  std::vector<std::string> progress;
  std::unique_ptr<net::HttpServer> server = listen();
  std::optional<ArtifactStore> store{std::in_place, loop, dir / "cache"};
};

}  // namespace berth::agent
