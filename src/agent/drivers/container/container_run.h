#pragma once

#include <map>
#include <optional>

#include "agent/drivers/container/engine.h"
#include "agent/drivers/container/meter.h"
#include "agent/drivers/container/output_copier.h"
#include "agent/drivers/container/records.h"
#include "os/directories.h"

namespace berth::agent {

/// One container, from the pull of its image to its removal. Each step follows from what the engine says of it just
/// then, so a request that got no answer, or an agent that died, costs no more than another look.
class ContainerRun final : public Run {
 public:
  /// By the containers' names. A run is in it for as long as it exists.
  using Roll = std::map<std::string, ContainerRun*>;

  /// The record is stored already. Without a launch, the container is one that an earlier agent made or meant to.
  ContainerRun(const Engine& engine, Roll& roll, fs::path dir, ContainerRecord record, std::optional<Launch> launch,
               OnEnd on_end);
  ~ContainerRun() override;

  void stop() override;
  Consumption measure(const ProcessTable& processes) override;
  void watch(const Milestones& milestones) override;
  void refresh_logs(std::function<void()> done) override;
  [[nodiscard]] bool may_listen(int port) const override;

  /// Asks the engine about the container, once the request that is under way is over.
  void look();
  /// Takes a reading for `measure`, if it runs and the last is old. Returns whether it does.
  bool read_stats();

  /// It was running at the last look, and waits for nothing.
  [[nodiscard]] bool at_rest() const { return container_ && !stopping_ && !record_.ending; }
  [[nodiscard]] const fs::path& dir() const { return dir_; }

 private:
  void inspect();
  void look_after(Duration pause);
  void ask(net::Request request, std::function<void(const net::Response&)> then);
  void on_absent();
  void on_present(const api::Container& container);
  void on_running(const api::Container& container);
  void create();
  void pull();
  void start();
  void signal();
  [[nodiscard]] Ending judge(const api::Container& container) const;
  void conclude(Ending ending);
  void remove();
  void finish(const Ending& ending);
  void save() const;

  const Engine& engine_;
  Roll& roll_;
  fs::path dir_;
  ContainerRecord record_;
  /// Dropped once the container is known to exist.
  std::optional<Launch> launch_;
  OnEnd on_end_;
  Milestones milestones_;
  OutputCopier output_;
  /// Set once it has been seen to run.
  std::optional<api::Container> container_;
  std::optional<Meter> meter_;
  Time stats_at_;
  /// What the engine refused. It counts only if the engine answers the next look, and so was not going down.
  std::string refusal_;
  bool may_exist_;
  bool pulled_ = false;
  bool stopping_ = false;
  /// A request is under way, after which `stale_` asks for a look.
  bool busy_ = false;
  bool stale_ = false;
  int drains_ = 0;
  net::Timer timer_;
  std::unique_ptr<net::Pending> call_;
  std::unique_ptr<net::Pending> pull_;
  std::unique_ptr<net::Pending> stats_call_;
};

/// The kernel's id for this boot.
[[nodiscard]] const std::string& current_boot();

}  // namespace berth::agent
