#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/kubernetes/pod_shape.h"
#include "formats/kubernetes/template_digest.h"

namespace berth::kubernetes {

struct ObjectId {
  /// The namespace.
  std::string project;
  std::string kind;
  std::string name;

  auto operator<=>(const ObjectId&) const = default;
};

/// Stands for the controller of the static pods of one name, which the kubelets start.
constexpr const char* kStaticPod = "static pod";

/// A namespace and a name.
using Qualified = std::pair<std::string, std::string>;

/// What is known of a cluster apart from its workloads. Manifests that are tried on a snapshot are read against it.
struct Setting {
  struct Claim {
    std::string volume;
    std::string storage_class;
    bool is_for_one_pod = false;
  };
  struct Budget {
    std::string name;
    PodSelector pods;
    std::optional<Portion> min_available;
    std::optional<Portion> max_unavailable;
  };
  struct PriorityClass {
    int value = 0;
    bool never_preempts = false;
  };
  /// A controller of the snapshot, for a manifest that updates it.
  struct Running {
    int replicas = 0;
    TemplateDigest digest;
    /// What its template asks for. The other members are of its pods, and so have what admission added.
    Resources written_request;
    Resources request;
    std::string image;
    std::vector<Port> ports;
  };
  /// Where a volume can be attached. A node must pass each of these.
  using Reach = std::vector<Alternatives>;

  bool has_nodes = false;
  /// Whether each node has a hostname label of its own; and whether that is always its name.
  bool hostnames_differ = true;
  bool hostnames_are_names = true;
  bool all_have_zones = false;
  std::map<Qualified, Claim> claims;
  std::map<std::string, Reach> volumes;
  std::map<std::string, Reach> storage_classes;
  /// By namespace.
  std::map<std::string, std::vector<Budget>> budgets;
  std::map<std::string, PriorityClass> priority_classes{{"system-cluster-critical", {2'000'000'000}},
                                                        {"system-node-critical", {2'000'001'000}}};
  std::string default_priority_class;
  /// The labels of the namespaces that were listed.
  std::map<std::string, Labels> namespaces;
  /// The namespaces that have workloads.
  std::set<std::string> projects;
  /// What the workloads and the priorities of the snapshot have become.
  std::map<ObjectId, std::string> names;
  std::map<int, int> priorities;
  std::map<ObjectId, Running> running;
  /// How many disruption budgets have been read into it.
  int budgets_read = 0;
};

/// A Deployment, StatefulSet, DaemonSet, Job, CronJob, ReplicationController, or a ReplicaSet that nothing owns.
struct Controller {
  PodShape shape;
  TemplateDigest digest;
  int replicas = 1;
  /// For a Job.
  int parallelism = 0;
  bool is_idle = false;
  UpdatePolicy update;
  /// What of its own `spec` is not used.
  Remarks remarks;
  /// For a StatefulSet: the names and the storage classes of its `volumeClaimTemplates`.
  std::map<std::string, std::string> claim_templates;
  int first_ordinal = 0;
  /// Its `spec`, which is valid only while the shape's document lives.
  const Value* spec = nullptr;
};

/// The pods that have one controller, or a bare pod.
struct PodGroup {
  struct Member {
    std::string name;
    /// Empty while it is pending.
    std::string node;
    Resources request;
    std::vector<std::string> claims;
    std::size_t fingerprint = 0;
  };

  std::vector<Member> pods;
  /// The shape of the newest, and when that was created.
  PodShape shape;
  std::string created;
  Remarks remarks;
};

/// Gathers objects, from any number of documents and in any order. Of a pod it keeps only a little.
class Inventory {
 public:
  explicit Inventory(Setting setting = {}) : setting_(std::move(setting)) {}

  /// An object or a list of them. Problems go to the reader.
  void add(Reader& in, const Value& object);

  /// Whether nodes were among the objects.
  [[nodiscard]] bool is_snapshot() const { return !node_names_.empty(); }
  [[nodiscard]] std::size_t node_count() const { return node_names_.size(); }
  [[nodiscard]] Setting& setting() { return setting_; }
  [[nodiscard]] std::vector<NodeSpec>& nodes() { return nodes_; }
  [[nodiscard]] const std::map<ObjectId, Controller>& controllers() const { return controllers_; }
  /// By their controllers, which may not have been listed. Pods that have ended, or are ending, are left out.
  [[nodiscard]] const std::map<ObjectId, PodGroup>& pods() const { return pods_; }
  /// The controllers of the ReplicaSets that have one.
  [[nodiscard]] const std::map<ObjectId, ObjectId>& owners() const { return owners_; }
  /// The ConfigMaps, Secrets and Services. They are valid only while their documents live.
  [[nodiscard]] const std::map<ObjectId, Value>& companions() const { return companions_; }
  /// How many objects there are of each kind that is not read.
  [[nodiscard]] const std::map<std::string, int>& unread() const { return unread_; }
  /// The names of the nodes, by what is remarked of them.
  [[nodiscard]] const std::map<std::string, std::vector<std::string>>& node_remarks() const { return node_remarks_; }

 private:
  void add_object(Reader& in, const Value& object, std::string_view kind);
  void add_node(Reader& in, const Value& object);
  void add_pod(Reader& in, const Value& object, const ObjectId& id);
  void add_controller(Reader& in, const Value& object, const ObjectId& id);
  /// Returns whether the object is of a kind that belongs there.
  bool add_to_setting(Reader& in, const Value& object, const ObjectId& id);

  Setting setting_;
  std::vector<NodeSpec> nodes_;
  std::set<std::string> node_names_;
  std::set<std::string> hostnames_;
  std::map<ObjectId, Controller> controllers_;
  std::map<ObjectId, PodGroup> pods_;
  std::set<Qualified> pod_names_;
  std::map<ObjectId, ObjectId> owners_;
  std::map<ObjectId, Value> companions_;
  std::map<std::string, int> unread_;
  std::map<std::string, std::vector<std::string>> node_remarks_;
};

/// Whether it is an object of Kubernetes, or a list of them.
[[nodiscard]] bool is_kubernetes(const Document& document);

}  // namespace berth::kubernetes
