// The part of SpecReader that turns gathered objects of Kubernetes into deployments.

#include "formats/kubernetes/program.h"
#include "formats/spec/read_specs.h"
#include "model/text.h"

namespace berth {

Result<> SpecReader::finish_manifests() {
  if (manifests_.empty()) return {};
  const std::string files = manifests_.front().name() + (manifests_.size() > 1 ? " and the other manifests" : "");
  const auto fidelity = purpose_ == Purpose::Plan ? kubernetes::Fidelity::Rehearsal : kubernetes::Fidelity::Running;
  std::vector<kubernetes::Workload> workloads = workloads_of(objects_, fidelity);
  std::ranges::move(warnings_of(objects_, workloads, files), std::back_inserter(warnings_));
  if (objects_.is_snapshot())
    warnings_.push_back(files + ": its nodes are not used; only the cluster's own file adds nodes");
  // A budget alone is a change too. A kind that is not read may be a workload's, mistyped.
  const bool changes_a_snapshot = objects_.setting().has_nodes && !objects_.is_snapshot() && objects_.unread().empty();
  if (workloads.empty() && specs_.empty() && !changes_a_snapshot)
    return invalid(
        "{}: holds no deployment: there is no Deployment, StatefulSet, DaemonSet, Job, CronJob, ReplicaSet or Pod that "
        "would run",
        files);
  if (const Result<> room = make_room(workloads.size()); !room) return invalid("{}: {}", files, room.error().message);

  std::vector<std::string> problems;
  if (purpose_ == Purpose::Plan) {
    for (kubernetes::Workload& workload : workloads) {
      const std::string& file = workload.shape->document->name();
      if (const Result<> admitted = admit(std::move(workload.spec), file); !admitted)
        problems.push_back(fmt::format("{}: {}", file, admitted.error().message));
    }
  } else {
    for (const Document& document : manifests_) {
      if (const Result<> added = add_programs(document, workloads); !added) problems.push_back(added.error().message);
    }
  }
  objects_ = kubernetes::Inventory(std::move(objects_.setting()));
  manifests_.clear();
  return problems.empty() ? Result<>() : invalid("{}", join(problems, "\n"));
}

// Each program is rewritten in Berth's own form, and so is checked as any other. Then it is given its workload's rules.
Result<> SpecReader::add_programs(const Document& document, const std::vector<kubernetes::Workload>& workloads) {
  Document rewritten(document.name(), document.source());
  DocumentBuilder builder(rewritten);
  Diagnostics diagnostics;
  std::vector<const Spec*> placed;
  try {
    for (const kubernetes::Workload& workload : workloads) {
      if (written_shape(workload).document != &document) continue;
      const Datum deployment = deployment_of(workload, {objects_, workloads, secrets_}, diagnostics);
      build(builder, deployment, deployment.offset());
      placed.push_back(&workload.spec);
    }
  } catch (const hcl::Fault& fault) {
    diagnostics.problem(fault.offset, "", fault.cause);
  } catch (const DocumentBuilder::Refused& refused) {
    diagnostics.problem(0, "", refused.cause);
  }
  Reader in(rewritten);
  std::ranges::move(diagnostics.report(in, purpose_ == Purpose::Run), std::back_inserter(warnings_));
  for (std::size_t i = 0; i < placed.size(); ++i) {
    const Value& root = rewritten.roots()[i];
    Spec spec = read(in, root);
    spec.rules = placed[i]->rules;
    spec.priority = placed[i]->priority;
    spec.update = placed[i]->update;
    const Result<> admitted = count_size(root).and_then([&] { return admit(std::move(spec), document.name()); });
    if (!admitted) in.problem(root, admitted.error().message);
  }
  return in.result();
}

}  // namespace berth
