#include "formats/spec/read_cluster.h"

#include "formats/kubernetes/long_list.h"
#include "formats/kubernetes/snapshot.h"
#include "formats/spec/read_nodes.h"
#include "formats/spec/read_nomad_snapshot.h"
#include "formats/spec/read_scenario.h"
#include "model/text.h"

namespace berth {
namespace {

ClusterFile as_cluster_file(Scenario scenario) { return {std::move(scenario)}; }

Result<ClusterFile> cluster_of(kubernetes::Inventory& inventory, const std::string& file,
                               std::vector<std::string>& warnings) {
  return scenario_of(inventory, file, warnings).map([&](Scenario scenario) {
    return ClusterFile{std::move(scenario), {std::move(inventory.setting())}};
  });
}

bool is_scenario(const Document& document) {
  return std::ranges::any_of(document.roots(), [](const Value& root) {
    return root["nodes"] && (root["deployments"] || root["config"] || root["events"]);
  });
}

Result<ClusterFile> read_any(const std::string& path, std::vector<std::string>& warnings, JobInputs* inputs,
                             bool takes_nodes) {
  kubernetes::Inventory inventory;
  if (kubernetes::is_long_list(path))
    return read_long_list(path, inventory).and_then([&] { return cluster_of(inventory, printable(path), warnings); });
  Result<Source> source = Source::read(path);
  if (!source) return propagate(source);
  const Format format = source->format = source->resolved_format();
  const Result<Document> document = parse(std::move(*source));
  if (!document) return propagate(document);
  if (format != Format::CSV && kubernetes::is_kubernetes(*document)) {
    Reader in(*document);
    for (const Value& root : document->roots()) inventory.add(in, root);
    return in.result().and_then([&] { return cluster_of(inventory, document->name(), warnings); });
  }
  if (format != Format::CSV && is_nomad_snapshot(*document)) return read_nomad_snapshot(*document, warnings);
  if (!takes_nodes || is_scenario(*document))
    return read_parsed_scenario(*document, std::filesystem::path(path).parent_path(), warnings, inputs)
        .map(as_cluster_file);
  NodeReader nodes;
  return nodes.add(*document, format).map([&] { return ClusterFile{{.nodes = std::move(nodes.nodes())}}; });
}

}  // namespace

Result<ClusterFile> read_cluster(const std::string& path, std::vector<std::string>& warnings, JobInputs* inputs) {
  return read_any(path, warnings, inputs, false);
}

Result<ClusterFile> read_cluster_or_nodes(const std::string& path, std::vector<std::string>& warnings) {
  return read_any(path, warnings, nullptr, true);
}

}  // namespace berth
