#pragma once

#include <map>
#include <optional>

#include "agent/drivers/container/engine.h"
#include "agent/drivers/container/meter.h"
#include "agent/drivers/container/output_copier.h"
#include "agent/drivers/container/pulled_images.h"
#include "agent/drivers/container/records.h"
#include "os/directories.h"

namespace berth::agent {

/// One container, from the pull of its image to its removal. Each step is decided from a fresh inspection of the
/// container, so an unanswered request or a restarted agent needs only another inspection.
class ContainerRun final : public Run {
 public:
  /// The runs, by their containers' names. Each adds itself when constructed, and removes itself when destroyed.
  using Index = std::map<std::string, ContainerRun*>;

  /// The record must be stored already. Without a launch, it adopts a container that an earlier agent created or was
  /// about to.
  ContainerRun(const Engine& engine, PulledImages& images, Index& index, fs::path dir, ContainerRecord record,
               std::optional<Launch> launch, OnEnd on_end);
  ~ContainerRun() override;

  void stop() override;
  void send(const std::string& signal) override;
  Consumption measure(const ProcessTable& processes) override;
  void watch(const RunEvents& events) override;
  void refresh_logs(std::function<void()> done) override;
  [[nodiscard]] int memory_kills() const override;
  [[nodiscard]] std::optional<std::vector<std::string>> listeners_on(int port) const override;
  [[nodiscard]] std::optional<SharedNetwork> network() const override;

  /// Inspects the container, as soon as no other request is under way.
  void refresh();
  /// Requests a reading for `measure`, if the container runs and the last reading is old. Returns whether it did.
  bool read_stats();

  /// Whether it was running at the last inspection, and is not being stopped.
  [[nodiscard]] bool is_steady() const { return container_ && !stopping_ && !record_.ending; }
  [[nodiscard]] const fs::path& dir() const { return dir_; }
  /// None until it has been seen to run.
  [[nodiscard]] const std::optional<api::Container>& container() const { return container_; }

 private:
  void inspect();
  void inspect_after(Duration pause);
  void ask(net::Request request, std::function<void(const net::Response&)> then);
  void on_absent();
  void on_present(const api::Container& container);
  void on_running(const api::Container& container);
  void on_ended(const api::Container& container);
  /// For a container that started before its engine did.
  void ask_whether_engine_stopped_it(const Ending& own);
  /// Adds the image's ports to the launch, and goes on to create the container.
  void add_image_ports();
  void create();
  void pull();
  void start();
  void signal();
  [[nodiscard]] std::string stop_signal() const;
  [[nodiscard]] Ending ending_of_container(const api::Container& container) const;
  /// Stores the ending, copies the rest of the output, and removes the container.
  void wind_up(Ending ending);
  void remove();
  void finish(const Ending& ending);
  void save() const;

  const Engine& engine_;
  PulledImages& images_;
  Index& index_;
  fs::path dir_;
  ContainerRecord record_;
  /// Dropped once the container is known to exist.
  std::optional<Launch> launch_;
  OnEnd on_end_;
  RunEvents events_;
  OutputCopier output_;
  /// Set once it has been seen to run.
  std::optional<api::Container> container_;
  std::optional<Meter> meter_;
  Time stats_at_;
  /// The engine's last refusal. It fails the run only if the engine answers the next inspection, and so was not just
  /// shutting down.
  std::string refusal_;
  bool may_exist_;
  bool pulled_ = false;
  bool stopping_ = false;
  /// A request is under way.
  bool busy_ = false;
  /// The container must be inspected again after that request.
  bool stale_ = false;
  int drains_ = 0;
  net::Timer timer_;
  std::unique_ptr<net::Pending> call_;
  std::unique_ptr<net::Pending> pull_;
  std::unique_ptr<net::Pending> stats_call_;
  /// By signal.
  std::map<std::string, std::unique_ptr<net::Pending>> signal_calls_;
};

/// The kernel's id for this boot.
[[nodiscard]] const std::string& current_boot();

}  // namespace berth::agent
