#include "agent/drivers/container/container_driver.h"

#include <spdlog/spdlog.h>

#include <random>
#include <set>

#include "agent/drivers/container/attached_exec.h"
#include "agent/drivers/container/binds.h"
#include "agent/drivers/container/container_run.h"
#include "agent/drivers/container/exec.h"
#include "agent/drivers/container/pause_program.h"
#include "agent/public_id.h"
#include "agent/records.h"
#include "model/text.h"
#include "os/beneath.h"
#include "os/directories.h"
#include "os/whole_file.h"

namespace berth::agent {
namespace {

/// Containers are listed this often, in case an event was missed.
constexpr Duration kResyncInterval = 30s;
constexpr Duration kResyncDelay = 2s;
/// The time between two requests for stats, whichever containers they are for: each costs an engine some milliseconds.
constexpr Duration kStatsSpacing = 2s;

/// Has the container run Berth's own program in place of the image's.
Result<> run_pause_program(Launch& launch, const fs::path& dir) {
  constexpr const char* kFile = "berth-pause";
  launch.command = {fmt::format("/{}", kFile)};
  launch.env.clear();
  launch.container->binds = {{dir / kFile, launch.command.front(), true, true}};
  return write_beneath(dir, kFile, pause_program(), 0755, std::nullopt, Replace::Atomically);
}

class ContainerDriver final : public PodDriver {
 public:
  ContainerDriver(net::Loop& loop, EngineOptions options, ContainerOwner owner)
      : engine_(loop, std::move(options), public_id_of(owner.agent_id),
                {.on_change = std::move(owner.on_change),
                 .on_events_missed = [this] { resync(); },
                 .on_event = [this](const std::string& name) { on_event(name); }}),
        images_(engine_, std::move(owner.images_file), std::move(owner.has_pod_of)),
        resync_timer_(loop),
        stats_timer_(loop) {}

  [[nodiscard]] bool available() const override { return engine_.answers(); }

  void reset(const fs::path& dir) override {
    for (const std::string_view file : {kContainerFile, kBookmarkFile}) unlink((dir / file).c_str());
  }

  Result<std::unique_ptr<Run>> start(const fs::path& dir, const Launch& launch, OnEnd on_end) override {
    if (engine_.options().socket.empty()) return invalid("this node cannot run containers");
    Launch prepared = launch;
    if (auto ready = launch.container->holds_network ? run_pause_program(prepared, dir) : Result<>(); !ready)
      return propagate(ready);
    if (auto bound = prepare_binds(prepared.container->binds, dir); !bound) return propagate(bound);
    const ContainerRecord record{.name = fmt::format("berth-{}-{:08x}", launch.container->pod, std::random_device()()),
                                 .boot = current_boot(),
                                 .stop_grace = launch.stop_grace,
                                 .memory_limit = launch.memory_limit,
                                 .stop_signal = launch.stop_signal,
                                 .written_program = launch.container->written_program};
    if (auto saved = replace_file(dir / kContainerFile, encode(record)); !saved) return propagate(saved);
    return std::make_unique<ContainerRun>(engine_, images_, runs_, dir, record, std::move(prepared), std::move(on_end));
  }

  std::unique_ptr<Run> adopt(const fs::path& dir, OnEnd on_end) override {
    return std::make_unique<ContainerRun>(engine_, images_, runs_, dir,
                                          load<ContainerRecord>(dir / kContainerFile).value_or(ContainerRecord()),
                                          std::nullopt, std::move(on_end));
  }

  Result<std::unique_ptr<net::Pending>> execute(const Launch& launch, OnEnd on_end) override {
    for (const auto& [name, run] : runs_) {
      if (run->dir().filename() == launch.container->pod)
        return std::make_unique<Exec>(engine_, run->container().value_or(api::Container{.name = name}), launch,
                                      std::move(on_end));
    }
    return fail(ErrorCode::NotFound, "it has no container");
  }

  Result<std::unique_ptr<AttachedCommand>> attach(const fs::path& dir, const Launch& launch, bool tty,
                                                  AttachedCommand::Events events) override {
    if (!engine_.answers()) return fail(ErrorCode::Unavailable, "its node's container engine does not answer");
    for (const auto& [name, run] : runs_) {
      if (run->dir() == dir && run->container())
        return std::make_unique<AttachedExec>(engine_, *run->container(), launch, tty, std::move(events));
    }
    return fail(ErrorCode::NotFound, "it has no container");
  }

 private:
  void on_event(const std::string& name) {
    if (const auto run = runs_.find(name); run != runs_.end()) return run->second->refresh();
    // An unknown container may be one that an earlier agent asked for just before it died.
    if (!std::exchange(resync_due_, true)) resync_timer_.set(kResyncDelay, [this] { resync(); });
  }

  /// Compares the engine's list with the runs.
  void resync() {
    resync_due_ = false;
    resync_timer_.cancel();
    if (!engine_.answers()) return;
    read_stats();
    resync_call_ = engine_.ask(api::list(engine_.owner()), [this](const Reply& reply) {
      const auto containers = reply ? api::containers_in(reply->body) : std::nullopt;
      if (!resync_due_) resync_timer_.set(containers ? kResyncInterval : kResyncDelay, [this] { resync(); });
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
      if (!run->is_steady() || !running.contains(name)) run->refresh();
    }
  }

  void remove_leftover(const api::Container& container) {
    if (removals_.contains(container.id)) return;
    removals_[container.id] = engine_.ask(api::remove(container.id), [this, container](const Reply& reply) {
      if (reply && reply->status < 300) spdlog::info("removed the leftover container {}", printable(container.name));
      removals_.erase(std::string(container.id));
    });
  }

  /// Reads the stats of one container, taking each in turn.
  void read_stats() {
    if (!engine_.answers()) return;
    stats_timer_.set(kStatsSpacing, [this] { read_stats(); });
    auto next = runs_.upper_bound(last_read_);
    for (std::size_t tries = runs_.size(); tries > 0; --tries, ++next) {
      if (next == runs_.end()) next = runs_.begin();
      if (!next->second->read_stats()) continue;
      last_read_ = next->first;
      return;
    }
  }

  ContainerRun::Index runs_;
  Engine engine_;
  PulledImages images_;
  net::Timer resync_timer_;
  bool resync_due_ = false;
  std::unique_ptr<net::Pending> resync_call_;
  /// The removals under way, by the containers' ids.
  std::map<std::string, std::unique_ptr<net::Pending>> removals_;
  net::Timer stats_timer_;
  std::string last_read_;
};

}  // namespace

std::unique_ptr<PodDriver> make_container_driver(net::Loop& loop, EngineOptions options, ContainerOwner owner) {
  return std::make_unique<ContainerDriver>(loop, std::move(options), std::move(owner));
}

}  // namespace berth::agent
