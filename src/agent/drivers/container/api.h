#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "agent/drivers/driver.h"
#include "agent/drivers/engine_options.h"
#include "net/http.h"

// The JSON of the Docker Engine API, as Docker and Podman speak it. A member that is missing or of another type reads
// as zero.
namespace berth::agent::api {

/// `owner` is the value of the label by which an agent knows its containers.
[[nodiscard]] net::Request create(const std::string& name, const std::string& owner, const Launch& launch,
                                  const EngineOptions& options);
[[nodiscard]] net::Request list(const std::string& owner);
[[nodiscard]] net::Request events(const std::string& owner, Time since);
/// Removes the container and its anonymous volumes, whether or not it runs.
[[nodiscard]] net::Request remove(const std::string& container);
/// `variable` is a `NAME=VALUE` to add to the container's environment.
[[nodiscard]] net::Request create_exec(const std::string& container, const std::vector<std::string>& command,
                                       const std::string& variable);
/// For a user's command, with all its streams.
[[nodiscard]] net::Request create_attached_exec(const std::string& container, const std::vector<std::string>& command,
                                                const std::vector<std::string>& variables, bool tty);
/// The response stays open until the command ends. It is not detached, because Podman is then minutes late to notice
/// the end.
[[nodiscard]] net::Request start_exec(const std::string& exec);

enum class Phase { Created, Running, Ended };

struct Container {
  std::string id;
  std::string name;
  /// Empty for one that no agent made.
  std::string owner;
  Phase phase = Phase::Running;
  /// `containers_in` leaves the members from here on at zero.
  int pid = 0;
  int exit_code = 0;
  bool out_of_memory = false;
  std::optional<Time> started_at;
  std::optional<Time> finished_at;
  /// A name or a number. Empty if neither it nor its image has one.
  std::string stop_signal;
  /// As in SharedNetwork.
  Ipv4 address = 0;
  std::map<int, int> ports;
  std::string hosts_file;
};

struct Stats {
  Consumption consumption;
  /// The engine did not say how much of the memory is page cache.
  bool with_cache = false;
};

struct PullStep {
  std::string error;
  /// Empty unless the step tells of a download.
  std::string layer;
  Bytes received;
  Bytes size;
  bool complete = false;
};

[[nodiscard]] std::optional<Container> container_in(std::string_view body);
[[nodiscard]] std::optional<std::vector<Container>> containers_in(std::string_view body);
[[nodiscard]] std::optional<Stats> stats_in(std::string_view body);
[[nodiscard]] std::string id_in(std::string_view body);
[[nodiscard]] std::set<std::string> ids_in(std::string_view body);
/// When a network was made.
[[nodiscard]] std::optional<Time> creation_in(std::string_view body);
/// Where the engine keeps its images, from its `info`.
[[nodiscard]] std::string root_directory_in(std::string_view body);
/// From the same: whether its containers outlive it.
[[nodiscard]] bool has_live_restore(std::string_view body);
/// The TCP ports that an image exposes, at most 64.
[[nodiscard]] std::vector<int> exposed_ports_in(std::string_view body);
/// Whether an image has any tag.
[[nodiscard]] bool has_tags(std::string_view body);
/// None while the command runs.
[[nodiscard]] std::optional<int> exec_status_in(std::string_view body);
/// The id that the command's process has on the engine's machine, or 0.
[[nodiscard]] int exec_pid_in(std::string_view body);
/// The name of the container that an event has made, started, ended or removed. Empty for any other event.
[[nodiscard]] std::string subject_of_event(std::string_view line);
[[nodiscard]] PullStep pull_step_in(std::string_view line);
/// Why a request was refused, safe to show to a user.
[[nodiscard]] std::string message_in(const net::Response& response);
/// The same for a request that names a program. With a `written_program`, it quotes that and a well-known cause, and
/// none of the engine's own words, which repeat the expanded name in spellings that cannot be foreseen.
[[nodiscard]] std::string message_in(const net::Response& response, const std::string& written_program);
/// Whether an engine's message tells of a full or failed disk.
[[nodiscard]] bool blames_the_disk(std::string_view message);
/// An RFC 3339 time, to the millisecond. None for the year 1, which stands for never.
[[nodiscard]] std::optional<Time> time_in(std::string_view text);

/// Cuts a stream into lines.
class Lines {
 public:
  /// The lines that the piece completes.
  [[nodiscard]] std::vector<std::string> feed(std::string_view piece);

 private:
  std::string rest_;
};

}  // namespace berth::agent::api
