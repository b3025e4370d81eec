#include "agent/drivers/container/container_driver.h"

#include <fmt/format.h>
#include <openssl/sha.h>
#include <spdlog/spdlog.h>

#include <array>
#include <random>
#include <set>

#include "agent/drivers/container/binds.h"
#include "agent/drivers/container/container_run.h"
#include "agent/drivers/container/exec.h"
#include "agent/records.h"
#include "model/text.h"
#include "os/directories.h"
#include "os/whole_file.h"

namespace berth::agent {
namespace {

/// Makes up for events that never come.
constexpr Duration kSurveyInterval = 30s;
constexpr Duration kSurveyDelay = 2s;
/// Between two requests for stats, whichever containers they are for: each costs an engine some milliseconds.
constexpr Duration kStatsPace = 2s;

/// The id admits an agent to its cluster, and anyone who may use the engine can read labels.
std::string owner_for(const std::string& agent_id) {
  const std::string text = "berth.agent " + agent_id;
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest.begin(), digest.begin() + digest.size() / 2, ""));
}

class ContainerDriver final : public PodDriver {
 public:
  ContainerDriver(net::Loop& loop, EngineOptions options, const std::string& agent_id, std::function<void()> on_change)
      : engine_(loop, std::move(options), owner_for(agent_id),
                {.on_change = std::move(on_change),
                 .on_gap = [this] { survey(); },
                 .on_event = [this](const std::string& name) { on_event(name); }}),
        survey_timer_(loop),
        stats_timer_(loop) {}

  [[nodiscard]] bool available() const override { return engine_.answers(); }

  void reset(const fs::path& dir) override {
    for (const std::string_view file : {kContainerFile, kBookmarkFile}) unlink((dir / file).c_str());
  }

  Result<std::unique_ptr<Run>> start(const fs::path& dir, const Launch& launch, OnEnd on_end) override {
    if (engine_.options().socket.empty()) return invalid("this node cannot run containers");
    Launch prepared = launch;
    if (auto bound = prepare_binds(prepared.container->binds, dir); !bound) return propagate(bound);
    const ContainerRecord record{.name = fmt::format("berth-{}-{:08x}", launch.container->pod, std::random_device()()),
                                 .boot = current_boot(),
                                 .stop_grace = launch.stop_grace,
                                 .memory_limit = launch.memory_limit,
                                 .stop_signal = launch.stop_signal};
    if (auto saved = replace_file(dir / kContainerFile, encode(record)); !saved) return propagate(saved);
    return std::make_unique<ContainerRun>(engine_, runs_, dir, record, std::move(prepared), std::move(on_end));
  }

  std::unique_ptr<Run> adopt(const fs::path& dir, OnEnd on_end) override {
    return std::make_unique<ContainerRun>(engine_, runs_, dir,
                                          load<ContainerRecord>(dir / kContainerFile).value_or(ContainerRecord()),
                                          std::nullopt, std::move(on_end));
  }

  Result<std::unique_ptr<net::Pending>> execute(const Launch& launch, OnEnd on_end) override {
    for (const auto& [name, run] : runs_) {
      if (run->dir().filename() == launch.container->pod)
        return std::make_unique<Exec>(engine_, name, launch.command, launch.container->time_limit, std::move(on_end));
    }
    return fail(ErrorCode::NotFound, "it has no container");
  }

 private:
  void on_event(const std::string& name) {
    if (const auto run = runs_.find(name); run != runs_.end()) return run->second->look();
    // It may be one that an earlier agent asked for just before it died.
    if (!std::exchange(survey_due_, true)) survey_timer_.set(kSurveyDelay, [this] { survey(); });
  }

  /// Compares the engine's list with the runs.
  void survey() {
    survey_due_ = false;
    survey_timer_.cancel();
    if (!engine_.answers()) return;
    read_stats();
    survey_ = engine_.ask(api::list(engine_.owner()), [this](const Reply& reply) {
      const auto containers = reply ? api::containers_in(reply->body) : std::nullopt;
      if (!survey_due_) survey_timer_.set(containers ? kSurveyInterval : kSurveyDelay, [this] { survey(); });
      if (containers) compare(*containers);
    });
  }

  void compare(const std::vector<api::Container>& containers) {
    std::set<std::string> running;
    for (const api::Container& container : containers) {
      if (container.owner != engine_.owner()) continue;
      if (container.phase == api::Phase::Running) running.insert(container.name);
      if (!runs_.contains(container.name)) remove_leftover(container);
    }
    for (const auto& [name, run] : runs_) {
      if (!run->at_rest() || !running.contains(name)) run->look();
    }
  }

  void remove_leftover(const api::Container& container) {
    if (removals_.contains(container.id)) return;
    removals_[container.id] = engine_.ask(api::remove(container.id), [this, container](const Reply& reply) {
      if (reply && reply->status < 300) spdlog::info("removed the leftover container {}", printable(container.name));
      removals_.erase(std::string(container.id));
    });
  }

  /// Of one container, in turn.
  void read_stats() {
    if (!engine_.answers()) return;
    stats_timer_.set(kStatsPace, [this] { read_stats(); });
    auto next = runs_.upper_bound(last_read_);
    for (std::size_t tries = runs_.size(); tries > 0; --tries, ++next) {
      if (next == runs_.end()) next = runs_.begin();
      if (!next->second->read_stats()) continue;
      last_read_ = next->first;
      return;
    }
  }

  ContainerRun::Roll runs_;
  Engine engine_;
  net::Timer survey_timer_;
  bool survey_due_ = false;
  std::unique_ptr<net::Pending> survey_;
  /// By the containers' ids.
  std::map<std::string, std::unique_ptr<net::Pending>> removals_;
  net::Timer stats_timer_;
  std::string last_read_;
};

}  // namespace

std::unique_ptr<PodDriver> make_container_driver(net::Loop& loop, EngineOptions options, const std::string& agent_id,
                                                 std::function<void()> on_change) {
  return std::make_unique<ContainerDriver>(loop, std::move(options), agent_id, std::move(on_change));
}

}  // namespace berth::agent
