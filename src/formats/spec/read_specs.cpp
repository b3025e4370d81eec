#include "formats/spec/read_specs.h"

#include "formats/document/table.h"
#include "formats/nomad/read_job.h"
#include "formats/spec/read_rules.h"
#include "formats/spec/read_template.h"
#include "model/limits.h"
#include "model/text.h"

namespace berth {
namespace {

void read_identity(Reader& in, const Value& value, Spec& spec) {
  in.parse(value["project"], spec.project, parse_dns_name);
  const Value& nested = value["deployment"];
  if (nested && value["name"]) in.problem(nested, "the name is given twice; keep either name or deployment.name");
  const bool is_nested = in.map(nested, {"name"});
  if (is_nested || !nested) in.parse(in.required(is_nested ? nested : value, "name"), spec.name, parse_dns_name);
}

void read_update(Reader& in, const Value& value, UpdatePolicy& update) {
  if (!in.map(value, {"max_surge", "max_unavailable", "min_healthy", "deadline", "auto_revert"})) return;
  in.read(value["max_surge"], update.max_surge, 0, limits::kReplicas);
  in.read(value["max_unavailable"], update.max_unavailable, 0, limits::kReplicas);
  in.read(value["min_healthy"], update.min_healthy);
  in.read(value["deadline"], update.deadline);
  in.read(value["auto_revert"], update.auto_revert);
  if (update.max_surge == 0 && update.max_unavailable == 0) {
    in.problem(value, "max_surge and max_unavailable are both 0, so no pod could ever be moved");
  }
  if (update.deadline <= update.min_healthy) {
    in.problem(value, fmt::format("the deadline ({}) must be longer than min_healthy ({})", spell(update.deadline),
                                  spell(update.min_healthy)));
  }
}

/// Helyos's block for a route through its proxy.
void read_public_route(Reader& in, const Value& value, const Spec& spec, std::vector<std::string>& warnings) {
  if (value.is_scalar()) return in.problem(value, "bandwidth goes under resources, as in resources: {network: 50mbit}");
  if (!in.map(value, {"public", "domain", "https"})) return;
  bool flag = false;
  in.read(value["public"], flag);
  in.read(value["https"], flag);
  std::string domain;
  in.read(value["domain"], domain);
  warnings.push_back(fmt::format(
      "{}: {}: the network block is not used, as Berth provides no public route{}; point a reverse proxy at "
      "the addresses that `berth services` lists, or fix a host port, as in ports: [\"8443:443\"] "
      "(docs/services.md)",
      in.document().name(), short_key(spec.key()), domain.empty() ? "" : " for " + quote(domain)));
}

Spec read_spec(Reader& in, const Value& value, Purpose purpose, std::vector<std::string>& warnings) {
  Spec spec;
  if (!in.map(value, {"name",
                      "project",
                      "deployment",
                      "kind",
                      "image",
                      "command",
                      "args",
                      "expand",
                      "directories",
                      "stop_signal",
                      "replicas",
                      "priority",
                      "env",
                      "secrets",
                      "user",
                      "ports",
                      "network",
                      "volumes",
                      "resources",
                      "restart",
                      "retries",
                      "stop_grace",
                      "stop_delay",
                      "healthcheck",
                      "update",
                      "movable",
                      "datacenters",
                      "node_pool",
                      "constraints",
                      "affinities",
                      "spreads",
                      "max_per",
                      "node_preference",
                      "node_preference_strength",
                      "anti_affinity_group",
                      "prefer_distinct_nodes",
                      "strategy"})) {
    return spec;
  }
  read_identity(in, value, spec);
  in.choose(value["kind"], spec.kind);
  in.read(value["replicas"], spec.replicas, 0, limits::kReplicas);
  if (spec.kind == Kind::System) {
    spec.priority = kSystemPriority;
    if (spec.replicas != 1)
      in.problem(value["replicas"], "a system deployment has one pod on every eligible node; take this out");
  }
  in.read(value["priority"], spec.priority, 1, 100);
  read_template(in, value, spec.kind, spec.pod);
  read_rules(in, value, spec.rules);
  read_update(in, value["update"], spec.update);
  read_public_route(in, value["network"], spec, warnings);
  if (value["healthcheck"] && !spec.pod.healthcheck) {
    warnings.push_back(fmt::format("{}: {}: the healthcheck is not used, as there is no port to check",
                                   in.document().name(), short_key(spec.key())));
  }
  if (purpose == Purpose::Run && !value["image"] && !value["command"])
    in.problem(value, "needs an image or a command to run");
  return spec;
}

}  // namespace

Result<> SpecReader::add(Source source) {
  source.format = source.resolved_format();
  const Format format = source.format;
  auto document = format == Format::HCL ? check_text(std::move(source)) : parse(std::move(source));
  if (!document) return propagate(document);
  Reader in(*document);
  const std::size_t before = specs_.size();
  if (format == Format::CSV) {
    add_table(in);
  } else if (format == Format::HCL || (format == Format::JSON && nomad::is_job(*document))) {
    add_job(in, *document);
  } else {
    for (const Value& root : document->roots()) add(in, root);
  }
  if (specs_.size() == before && in.problems() == 0) return invalid("{}: holds no deployment", document->name());
  return in.result();
}

Result<> SpecReader::add_files(const std::vector<std::string>& paths) {
  std::vector<std::string> problems;
  for (const std::string& path : paths) {
    const auto added = Source::read(path).and_then([&](Source source) { return add(std::move(source)); });
    if (!added) problems.push_back(added.error().message);
  }
  if (problems.empty()) return {};
  return invalid("{}", join(problems, "\n"));
}

void SpecReader::add(Reader& in, const Value& value) {
  for (const Value& item : in.items(value)) {
    const auto admitted = admit(read_spec(in, item, purpose_, warnings_), in.document().name());
    if (!admitted) in.problem(item, admitted.error().message);
  }
}

void SpecReader::add_job(Reader& in, Document& document) {
  JobInputs none;
  nomad::Notes notes;
  nomad::rewrite_job(document, inputs_ != nullptr ? *inputs_ : none, notes);
  std::ranges::move(notes.tell(in, purpose_ == Purpose::Run), std::back_inserter(warnings_));
  // A job that is refused for its driver is not also told that it lacks a command.
  const Purpose purpose = std::exchange(purpose_, in.problems() > 0 ? Purpose::Plan : purpose_);
  for (const Value& root : document.roots()) add(in, root);
  purpose_ = purpose;
}

void SpecReader::add_table(Reader& in) {
  Table table(in, {"name"});
  if (!table.has_header()) return;
  auto replicas = table.find("replicas");
  for (const char* other : {"instances", "count"}) replicas = replicas ? replicas : table.find(other);
  const auto models = table.find("gpu_spec");
  const auto image = table.find("image");
  const auto command = table.find("command");
  std::vector<std::string> unused;
  for (std::size_t i = 0; i < table.columns().size(); ++i) {
    const Table::Column& column = table.columns()[i];
    const bool used = !column.resource.empty() || i == table.name_column() || i == replicas || i == models ||
                      i == image || i == command;
    if (!used && !column.key.empty()) unused.push_back(printable(column.title));
  }
  if (!unused.empty())
    warnings_.push_back(fmt::format("{}: columns not used: {}", in.document().name(), join(unused, ", ")));

  for (const Value& row : table.rows()) {
    if (!table.fits(row)) continue;
    Spec spec;
    table.require(row, table.name_column());
    table.parse(row, table.name_column(), spec.name, parse_dns_name);
    if (replicas) table.read_whole(row, *replicas, spec.replicas, limits::kReplicas);
    table.read_resources(row, spec.pod.resources);
    if (models && !Table::cell(row, *models).empty()) {
      spec.rules.constraints.push_back({"model", Operator::In, split(Table::cell(row, *models), '|')});
    }
    if (image) table.parse(row, *image, spec.pod.image, parse_image);
    if (command && !Table::cell(row, *command).empty())
      spec.pod.command = {"/bin/sh", "-c", std::string(Table::cell(row, *command))};
    if (purpose_ == Purpose::Run && spec.pod.image.empty() && spec.pod.command.empty()) {
      in.problem_at(row.offset, "row", "needs an image or a command to run, in a column of that name");
    }
    const auto admitted = admit(std::move(spec), in.document().name());
    if (!admitted) table.problem(row, table.name_column(), admitted.error().message);
  }
}

Result<> SpecReader::admit(Spec spec, const std::string& file) {
  if (spec.name.empty()) return {};  // That has been reported.
  const auto [earlier, fresh] = files_.try_emplace(spec.key(), file);
  if (!fresh)
    return invalid("the deployment {} is already given in {}", quote(short_key(earlier->first)), earlier->second);
  const bool was_within = replicas_ <= limits::kReplicas;
  replicas_ += spec.replicas;
  if (was_within && replicas_ > limits::kReplicas) return invalid("more than the limit of 10,000,000 replicas in all");
  specs_.push_back(std::move(spec));
  return {};
}

}  // namespace berth
