#pragma once

#include "formats/foreign/fates.h"
#include "formats/foreign/inputs.h"
#include "formats/foreign/rewriting.h"
#include "formats/kubernetes/workloads.h"

// The steps that rewrite what a workload runs as a deployment in Berth's own form. Its rules are not among them.
namespace berth::kubernetes {

/// The manifests that are deployed together.
struct Manifests {
  const Inventory& inventory;
  const std::vector<Workload>& workloads;
  /// The values of the Secrets that pods use are added here.
  SecretValues& secrets;
};

/// Errors, and whatever cannot be carried over, go to `diagnostics`, at offsets of the document of the `written_shape`.
[[nodiscard]] Datum deployment_of(const Workload& workload, const Manifests& manifests, Diagnostics& diagnostics);
[[nodiscard]] const PodShape& written_shape(const Workload& workload);

/// One container, on its way to being the main program or a task.
struct Program {
  const Workload& workload;
  const Manifests& manifests;
  const Section& pod;
  Section container;
  Datum::Map keys{};
  Datum::List files{};
};

[[nodiscard]] Section checked(const Section& parent, std::string_view key, const Fates& fates);
[[nodiscard]] std::vector<Section> checked_items(const Section& parent, std::string_view key, const Fates& fates);

/// The entries of a ConfigMap; or for a Secret, templates that read them. Nullopt if it is not among the manifests.
/// With `only`, its other keys are not looked at.
[[nodiscard]] std::optional<std::map<std::string, std::string>> entries_of(Program& program, const Section& where,
                                                                           bool is_secret, const std::string& name,
                                                                           const std::set<std::string>& only = {});
/// The action of a template that reads one entry of a Secret, without its braces.
[[nodiscard]] std::string secret_reader(const Section& where, const std::string& name, const std::string& key);

void add_environment_and_command(Program& program);
void add_mounts(Program& program);
/// Returns the ports of the containers, and of the Services that select the pod. Those Services' names become
/// `aliases`.
[[nodiscard]] Datum ports_of(const Program& main, Datum::Map& deployment);
void add_probes(Program& program);

}  // namespace berth::kubernetes
