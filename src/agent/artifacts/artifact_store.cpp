#include "agent/artifacts/artifact_store.h"

#include <atomic>
#include <system_error>
#include <thread>

#include "agent/artifacts/artifact_cache.h"
#include "agent/artifacts/fetch_artifact.h"

namespace berth::agent {
namespace {

/// Used only on the loop. A fetch's thread holds a weak pointer to it, which it never locks.
struct ArtifactCallbacks {
  std::function<void(const std::string&)> on_progress;
  std::function<void(const Result<>&)> done;
  std::shared_ptr<FetchControl> control;
};

class PendingArtifact final : public net::Pending {
 public:
  explicit PendingArtifact(std::shared_ptr<ArtifactCallbacks> callbacks) : callbacks_(std::move(callbacks)) {}
  ~PendingArtifact() override { callbacks_->control->abandon(); }

 private:
  std::shared_ptr<ArtifactCallbacks> callbacks_;
};

}  // namespace

struct ArtifactStore::Worker {
  std::shared_ptr<FetchControl> control;
  std::atomic<bool> finished = false;
  std::jthread thread;
};

ArtifactStore::ArtifactStore(net::Loop& loop, fs::path cache_directory)
    : loop_(loop), cache_(std::make_unique<ArtifactCache>(std::move(cache_directory))) {}

ArtifactStore::~ArtifactStore() {
  for (const Worker& worker : workers_) worker.control->abandon();
}

std::unique_ptr<net::Pending> ArtifactStore::fetch(ArtifactRequest request,
                                                   std::function<void(const std::string& progress)> on_progress,
                                                   std::function<void(const Result<>&)> done) {
  workers_.remove_if([](const Worker& worker) { return worker.finished.load(); });
  const auto callbacks =
      std::make_shared<ArtifactCallbacks>(ArtifactCallbacks{std::move(on_progress), std::move(done)});
  const std::weak_ptr<ArtifactCallbacks> weak = callbacks;
  const auto report = [this, weak](const std::string& progress) {
    loop_.post([weak, progress] {
      if (const auto alive = weak.lock(); alive && alive->on_progress) alive->on_progress(progress);
    });
  };
  const auto finish = [this, weak, prefix = "cannot fetch " + request.shown + ": "](Result<> result) {
    if (!result) result.error().message.insert(0, prefix);
    loop_.post([weak, result] {
      if (const auto alive = weak.lock()) alive->done(result);
    });
  };

  Worker& worker = workers_.emplace_back();
  worker.control = callbacks->control = std::make_shared<FetchControl>(request.shown, report);
  try {
    worker.thread = std::jthread([this, &worker, finish, request = std::move(request)] {
      finish(fetch_artifact(request, *cache_, *worker.control));
      worker.finished = true;
    });
  } catch (const std::system_error& error) {
    finish(fail(ErrorCode::Unavailable, "cannot start a thread: {}", error.what()));
    worker.finished = true;
  }
  return std::make_unique<PendingArtifact>(callbacks);
}

}  // namespace berth::agent
