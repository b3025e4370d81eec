#pragma once

#include <set>

#include "formats/compose/project.h"
#include "formats/compose/read_compose.h"
#include "formats/foreign/fates.h"
#include "formats/foreign/rewriting.h"

// The steps that rewrite a service as a deployment.
namespace berth::compose {

/// What a service's deployment depends on in the other services of its file.
struct Relations {
  /// The services that another waits for to end, and which are therefore batch deployments.
  std::set<std::string> run_once;
  /// By service: the length of its longest chain of `depends_on`.
  std::map<std::string, int> depths;
  /// By service: the names that others' `links` give it, and the ports at which others name it, as in `db:5432`.
  std::map<std::string, std::set<std::string>> aliases;
  std::map<std::string, std::set<int>> mentioned_ports;
  /// The service that has each named volume. Any other mounts that one's.
  std::map<std::string, std::string> volume_owners;
};

struct Service {
  Project& project;
  const Relations& relations;
  std::string name;
  Section keys;
  /// The values of the file's secrets that it uses are added here.
  SecretValues& secrets;
  Datum::Map deployment{};
  Datum::List files{};
  Datum::List constraints{};
};

void check_keys(const Section& section, const Fates& fates);
/// The key's map, with its keys checked.
[[nodiscard]] Section checked(const Section& parent, std::string_view key, const Fates& fates);
/// The items of a list whose items are maps or short texts. `expand` makes the map of a text, and may throw hcl::Fault.
[[nodiscard]] std::vector<Section> long_forms(const Section& parent, std::string_view key, const Fates& fates,
                                              Datum::Map (*expand)(const std::string& text));
/// Sets the key of Berth's to the value, at the value's own place, if there is one.
void copy_size(Datum::Map& to, const std::string& key, const Section& from, std::string_view from_key);
void copy_duration(Datum::Map& to, const std::string& key, const Section& from, std::string_view from_key);

/// With its `env_file`s.
[[nodiscard]] Datum::Map environment_of(Project& project, const Section& service);
void find_dependencies(const Project& project, Relations& relations);
void find_names_in_use(Project& project, Relations& relations);
void find_volume_owners(const Project& project, Relations& relations);

void add_program(Service& service);
void add_container_settings(Service& service);
void add_healthcheck(Service& service);
void add_dependencies(Service& service);
void add_network(Service& service);
void add_volumes(Service& service);
void add_configs_and_secrets(Service& service);
void add_deploy(Service& service);

}  // namespace berth::compose
