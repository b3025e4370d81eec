#include "agent/drivers/container/container_run.h"

#include <spdlog/spdlog.h>

#include <csignal>

#include "agent/clock.h"
#include "agent/drivers/container/image_pull.h"
#include "agent/drivers/container/kernel_view.h"
#include "agent/drivers/exit_status.h"
#include "agent/records.h"
#include "model/text.h"
#include "os/whole_file.h"

namespace berth::agent {
namespace {

constexpr Duration kRetry = 1s;
constexpr Duration kStatsInterval = 3s;
/// After this many failed tries at copying a container's output, the container is removed anyway.
constexpr int kMostDrains = 3;

Ending lost() { return {Outcome::Lost, "its container was gone", now()}; }

Ending refused(const std::string& refusal) {
  return {api::blames_the_disk(refusal) ? Outcome::Lost : Outcome::Failed, refusal, now()};
}

}  // namespace

const std::string& current_boot() {
  static const std::string boot(trim(read_file("/proc/sys/kernel/random/boot_id").value_or("")));
  return boot;
}

ContainerRun::ContainerRun(const Engine& engine, PulledImages& images, Index& index, fs::path dir,
                           ContainerRecord record, std::optional<Launch> launch, OnEnd on_end)
    : engine_(engine),
      images_(images),
      index_(index),
      dir_(std::move(dir)),
      record_(std::move(record)),
      launch_(std::move(launch)),
      on_end_(std::move(on_end)),
      output_(engine, dir_, record_.name),
      may_exist_(!launch_ && !record_.name.empty()),
      timer_(engine.loop()) {
  index_[record_.name] = this;
  refresh();
}

ContainerRun::~ContainerRun() { index_.erase(record_.name); }

void ContainerRun::stop() {
  if (std::exchange(stopping_, true)) return;
  if (std::exchange(pull_, nullptr)) busy_ = false;
  refresh();
}

void ContainerRun::send(const std::string& signal) {
  if (!is_steady()) return;
  signal_calls_[signal] =
      engine_.ask({.method = "POST", .path = {"containers", record_.name, "kill"}, .query = {{"signal", signal}}},
                  [](const Reply& /*any*/) {});
}

Consumption ContainerRun::measure(const ProcessTable& /*processes*/) {
  return meter_ ? meter_->show(now()) : Consumption{};
}

void ContainerRun::watch(const RunEvents& events) { events_ = events; }

void ContainerRun::refresh_logs(std::function<void()> done) {
  if (!may_exist_ || !engine_.answers()) return done();
  output_.refresh(std::move(done));
}

int ContainerRun::memory_kills() const { return container_ ? memory_kills_in(*container_).value_or(0) : 0; }

std::optional<std::vector<std::string>> ContainerRun::listeners_on(int port) const {
  return container_ ? listeners_in(*container_, port) : std::nullopt;
}

std::optional<SharedNetwork> ContainerRun::network() const {
  if (!is_steady()) return std::nullopt;
  return SharedNetwork{container_->id, visible_pid_of(*container_), container_->address, container_->ports,
                       container_->hosts_file};
}

void ContainerRun::refresh() {
  stale_ = true;
  inspect_after({});
}

bool ContainerRun::read_stats() {
  if (!meter_ || stats_call_ || std::chrono::abs(now() - stats_at_) < kStatsInterval) return false;
  stats_at_ = now();
  net::Request request{.path = {"containers", record_.name, "stats"},
                       .query = {{"stream", "false"}, {"one-shot", "true"}}};
  stats_call_ = engine_.ask(std::move(request), [this](const Reply& reply) {
    if (auto stats = reply ? api::stats_in(reply->body) : std::nullopt) {
      Bytes& memory = stats->consumption.memory;
      if (stats->with_cache) memory.value -= std::min(memory, page_cache_of(*container_).value_or(Bytes())).value;
      meter_->record(stats->consumption, now());
    }
    stats_call_.reset();
  });
  return true;
}

void ContainerRun::inspect_after(Duration pause) {
  if (!busy_) timer_.set(stale_ ? Duration() : pause, [this] { inspect(); });
}

void ContainerRun::inspect() {
  stale_ = false;
  if (!may_exist_ && (stopping_ || !launch_)) return finish(lost());
  if (!engine_.answers()) {
    refusal_.clear();
    if (!may_exist_) events_.on_progress("waits for the container engine");
    return inspect_after(kRetry);
  }
  ask({.path = {"containers", record_.name, "json"}}, [this](const net::Response& response) {
    if (response.status == 404) return on_absent();
    const std::optional<api::Container> container = api::container_in(response.body);
    if (!container) return inspect_after(kRetry);
    if (container->owner != engine_.owner()) return finish(lost());
    on_present(*container);
  });
}

void ContainerRun::ask(net::Request request, std::function<void(const net::Response&)> then) {
  busy_ = true;
  timer_.cancel();
  call_ = engine_.ask(std::move(request), [this, then = std::move(then)](const Reply& reply) {
    busy_ = false;
    if (stale_) refresh();
    if (reply) return then(*reply);
    refusal_.clear();
    inspect_after(kRetry);
  });
}

void ContainerRun::on_absent() {
  if (record_.ending) return finish(*record_.ending);
  if (!launch_ || stopping_) return finish(lost());
  if (!refusal_.empty()) return finish(refused(refusal_));
  if (launch_->container->pull == PullPolicy::Always && !pulled_) return pull();
  launch_->container->image_ports_address ? add_image_ports() : create();
}

void ContainerRun::add_image_ports() {
  ask({.path = {"images", launch_->container->image, "json"}}, [this](const net::Response& response) {
    if (stopping_) return refresh();
    // An image that is missing has none. It is pulled when creating the container fails, and then looked at again.
    ContainerLaunch& container = *launch_->container;
    for (const int port : api::exposed_ports_in(response.body)) {
      if (std::ranges::count(container.published, port, &Port::port) == 0)
        container.published.push_back({port, 0, *container.image_ports_address});
    }
    create();
  });
}

void ContainerRun::on_present(const api::Container& container) {
  // If creating it was refused and yet it exists, the refusal was of a retry while the first request was still going.
  if (std::exchange(launch_, std::nullopt)) refusal_.clear();
  if (record_.ending) return wind_up(*record_.ending);
  if (container.phase == api::Phase::Running) return on_running(container);
  if (!refusal_.empty()) return wind_up(refused(refusal_));
  if (record_.boot != current_boot()) return wind_up({Outcome::Lost, "went down with the machine", now()});
  if (container.phase == api::Phase::Ended) return on_ended(container);
  if (stopping_ || container_ || container.started_at) return wind_up(lost());
  start();
}

void ContainerRun::on_running(const api::Container& container) {
  refusal_.clear();
  const bool first = !std::exchange(container_, container);
  if (first) meter_.emplace(container.started_at.value_or(now()));
  if (stopping_) return signal();
  if (first) events_.on_start();
}

void ContainerRun::on_ended(const api::Container& container) {
  const Ending own = ending_of_container(container);
  // An ordinary status of a container that no agent was watching is likelier to be from before any restart.
  const bool suspect = container_ || container.exit_code > 128;
  if (!suspect || stopping_ || container.out_of_memory || engine_.is_podman()) return wind_up(own);
  // Docker does not say that it has restarted. But when it starts with no container left running, it makes its default
  // network anew, and it takes no request while it stops them.
  ask({.path = {"networks", "bridge"}}, [this, own, started = container.started_at](const net::Response& response) {
    if (!started || api::creation_in(response.body) <= started) return wind_up(own);
    ask_whether_engine_stopped_it(own);
  });
}

void ContainerRun::ask_whether_engine_stopped_it(const Ending& own) {
  ask({.path = {"info"}}, [this, own](const net::Response& response) {
    if (api::has_live_restore(response.body)) return wind_up(own);
    wind_up({Outcome::Lost, "was stopped by a restart of the container engine", own.at});
  });
}

void ContainerRun::create() {
  may_exist_ = true;
  ask(api::create(record_.name, engine_.owner(), *launch_, engine_.options()), [this](const net::Response& response) {
    if (response.status == 404 && !pulled_ && !stopping_) {
      const ContainerLaunch& container = *launch_->container;
      if (container.pull != PullPolicy::Never) return pull();
      refusal_ = fmt::format("this node lacks the image {}, and `pull` is never", container.image);
    } else if (response.status >= 400) {
      refusal_ = "cannot create its container: " + api::message_in(response, record_.written_program);
    }
    refresh();
  });
}

void ContainerRun::pull() {
  busy_ = true;
  may_exist_ = false;
  timer_.cancel();
  const std::string& image = launch_->container->image;
  events_.on_progress("pulling " + image);
  const auto done = [this, image](const Result<>& result) {
    busy_ = false;
    pulled_ = result.has_value();
    if (pulled_) events_.on_progress("pulled " + image);
    const bool unanswered = !result && result.error().code == ErrorCode::Unavailable;
    if (!result && !unanswered) refusal_ = result.error().message;
    inspect_after(unanswered ? kRetry : Duration());
    pull_.reset();
  };
  pull_ = std::make_unique<ImagePull>(engine_, images_, image, launch_->container->registry_login,
                                      ImagePull::Handlers{events_.on_progress, done});
}

void ContainerRun::start() {
  ask({.method = "POST", .path = {"containers", record_.name, "start"}}, [this](const net::Response& response) {
    if (response.status >= 400)
      refusal_ = "cannot start its container: " + api::message_in(response, record_.written_program);
    refresh();
  });
}

void ContainerRun::signal() {
  // The clock may have been set back.
  if (record_.kill_at) record_.kill_at = std::min(*record_.kill_at, now() + record_.stop_grace);
  if (record_.kill_at && now() < *record_.kill_at) return inspect_after(*record_.kill_at - now());
  net::Request request{.method = "POST",
                       .path = {"containers", record_.name, "kill"},
                       .query = {{"signal", record_.kill_at ? "SIGKILL" : stop_signal()}}};
  ask(std::move(request), [this](const net::Response& /*any*/) {
    if (record_.kill_at) return inspect_after(kRetry);
    record_.kill_at = now() + record_.stop_grace;
    save();
    inspect_after(std::min(record_.stop_grace, kRetry));
  });
}

std::string ContainerRun::stop_signal() const {
  if (!record_.stop_signal.empty()) return record_.stop_signal;
  return container_->stop_signal.empty() ? "SIGTERM" : container_->stop_signal;
}

Ending ContainerRun::ending_of_container(const api::Container& container) const {
  // Podman gives -1 where it has lost track of the process.
  if (container.exit_code < 0) return lost();
  Ending ending = ending_for(container.exit_code, std::min(container.finished_at.value_or(now()), now()));
  if (ending.outcome == Outcome::Succeeded || record_.memory_limit.value == 0) return ending;
  const std::string limit = describe(record_.memory_limit);
  std::optional<bool> for_memory = container.out_of_memory;
  // Both engines often miss a kill that ends the container at once.
  if (!container.out_of_memory && container.exit_code == 128 + SIGKILL)
    for_memory = kernel_logged_memory_kill(container);
  if (for_memory == true) {
    ending.reason = fmt::format("killed for exceeding its memory limit of {}", limit);
  } else if (!for_memory) {
    ending.reason += fmt::format(", perhaps for exceeding its memory limit of {}", limit);
  }
  return ending;
}

void ContainerRun::wind_up(Ending ending) {
  if (!record_.ending) {
    record_.ending = std::move(ending);
    save();
  }
  events_.on_exit();
  busy_ = true;
  timer_.cancel();
  output_.drain([this](bool whole) {
    busy_ = false;
    if (whole || ++drains_ >= kMostDrains) return remove();
    inspect_after(kRetry);
  });
}

void ContainerRun::remove() {
  // If the engine will not remove it, the run ends anyway, and the driver later removes it as a leftover.
  ask(api::remove(record_.name), [this](const net::Response& /*any*/) { finish(*record_.ending); });
}

void ContainerRun::finish(const Ending& ending) {
  busy_ = true;
  may_exist_ = false;
  timer_.cancel();
  output_.release_readers();
  std::exchange(on_end_, nullptr)(Ending(ending));  // A copy, as it may destroy the run.
}

void ContainerRun::save() const {
  if (const Result<> saved = replace_file(dir_ / kContainerFile, encode(record_)); !saved)
    spdlog::warn("{}", saved.error().message);
}

}  // namespace berth::agent
