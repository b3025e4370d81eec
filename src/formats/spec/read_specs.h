#pragma once

#include <deque>
#include <functional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "formats/compose/read_compose.h"
#include "formats/document/reader.h"
#include "formats/document/source.h"
#include "formats/kubernetes/workloads.h"
#include "formats/spec/cluster_file.h"
#include "model/spec.h"

namespace berth {

enum class Purpose {
  /// The deployments are only placed, so a name is enough.
  Plan,
  /// They are run, so each needs an image or a command.
  Run,
  /// They are printed, to be run later. What could not be run is left out with a warning.
  Convert,
};

/// Gathers deployments from any number of files, and refuses one that is given twice.
class SpecReader {
 public:
  /// Without `inputs`, a Nomad job or a Compose file has only its own text: nothing that it says makes Berth read a
  /// file.
  explicit SpecReader(Purpose purpose, JobInputs* inputs = nullptr) : purpose_(purpose), inputs_(inputs) {}

  /// YAML, JSON, CSV, a Nomad job, a Compose file or manifests of Kubernetes. Fails with all the file's problems, after
  /// which `specs` may hold partial ones.
  Result<> add(Source source);
  /// Reads them all, and fails with the problems of all.
  Result<> add_files(const std::vector<std::string>& paths);
  /// One deployment or a list of them, inside another document.
  void add(Reader& in, const Value& value);

  /// The jobs of a snapshot of Nomad, which are values of `document`. `set_cluster` comes first.
  Result<> add_jobs(const Document& document, std::span<const Value* const> jobs);
  /// Manifests and jobs are then read as that cluster would take them.
  void set_cluster(ClusterContext cluster) {
    budgets_of_cluster_ = cluster.kubernetes.budgets_read;
    objects_ = kubernetes::Inventory(std::move(cluster.kubernetes));
    nomad_cluster_ = cluster.nomad;
  }
  /// Applies to that cluster's own deployments what the files have added to it: Kubernetes's disruption budgets.
  void amend(std::vector<Spec>& deployments);

  /// The keys of columns of a CSV that the caller reads, and of which there is therefore no warning.
  void expect_columns(std::span<const std::string_view> keys) { other_columns_ = keys; }

  [[nodiscard]] std::vector<Spec>& specs() { return specs_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }
  /// The projects whose deployments came from Nomad jobs or Compose files.
  [[nodiscard]] const std::set<std::string>& job_projects() const { return job_projects_; }
  /// The values that Compose files and manifests give for their secrets.
  [[nodiscard]] const SecretValues& secrets() const { return secrets_; }

 private:
  /// Manifests are only gathered, since they may refer to objects of other files. `finish_manifests` reads them.
  Result<> add_file(Source source);
  Result<> finish_manifests();
  Result<> add_programs(const Document& document, const std::vector<kubernetes::Workload>& workloads);
  void add_roots(Reader& in);
  void add_table(Reader& in);
  /// `rewrite` turns the document, which is of an outside format, into deployments.
  void add_rewritten(Reader& in, const std::function<void(JobInputs&, Diagnostics&)>& rewrite);
  Spec read(Reader& in, const Value& value);
  /// Each fails past a limit, and is called before the deployments are made.
  Result<> make_room(std::size_t more);
  Result<> count_size(const Value& deployment);
  [[nodiscard]] bool has_too_much_to_run() const;
  Result<> admit(Spec spec, const std::string& file);

  Purpose purpose_;
  JobInputs* inputs_;
  std::span<const std::string_view> other_columns_;
  std::vector<Spec> specs_;
  std::vector<std::string> warnings_;
  std::set<std::string> job_projects_;
  SecretValues secrets_;
  /// The file that gave each deployment, by `project/name`.
  std::unordered_map<std::string, std::string> files_;
  kubernetes::Inventory objects_;
  int budgets_of_cluster_ = 0;
  std::optional<nomad::ClusterFacts> nomad_cluster_;
  std::deque<Document> manifests_;
  std::int64_t replicas_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace berth
