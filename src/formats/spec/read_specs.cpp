#include "formats/spec/read_specs.h"

#include "formats/document/csv_table.h"
#include "formats/foreign/inputs.h"
#include "formats/helyos/spellings.h"
#include "formats/keys/parse_names.h"
#include "formats/kubernetes/budgets.h"
#include "formats/nomad/read_job.h"
#include "formats/spec/spec_warnings.h"
#include "model/limits.h"
#include "model/text.h"

namespace berth {
namespace {

/// A key that only holds an anchor counts where the anchor is used.
std::size_t size_of_spec(const Value& deployment) {
  std::size_t size = 0;
  for (const Value& member : deployment.children())
    size += member.anchored && member.key.starts_with("x-") ? 0 : size_as_json(member);
  return size;
}

/// The thousandths of each of the row's GPUs. 0 and 1000 leave their count as it is.
void read_gpu_share(CsvTable& table, const Value& row, std::size_t column, Resources& resources) {
  int share = 0;
  if (!table.read_whole(row, column, share, kWholeGpu) || share % kWholeGpu == 0) return;
  if (resources.count("gpu") > 1) return table.problem(row, column, "a share is of one GPU; for several, write 1000");
  resources.countable.erase("gpu");
  resources.gpu_share = share;
}

}  // namespace

Result<> SpecReader::add(Source source) {
  return add_file(std::move(source)).and_then([&] { return finish_manifests(); });
}

Result<> SpecReader::add_file(Source source) {
  source.format = source.resolved_format();
  const Format format = source.format;
  auto document = format == Format::HCL ? check_text(std::move(source)) : parse(std::move(source));
  if (!document) return propagate(document);
  if (kubernetes::is_kubernetes(*document)) {
    Reader in(manifests_.emplace_back(std::move(*document)));
    for (const Value& root : in.document().roots()) objects_.add(in, root);
    return in.result();
  }
  Reader in(*document);
  if (inputs_ != nullptr && inputs_->may_read_files()) in.allow_files();
  const std::size_t before = specs_.size();
  if (format == Format::CSV) {
    add_table(in);
  } else if (format == Format::HCL || (format == Format::JSON && nomad::is_job(*document))) {
    add_rewritten(in, [&](JobInputs& inputs, Diagnostics& diagnostics) {
      nomad::rewrite_job(*document, inputs, nomad_cluster_, diagnostics);
    });
  } else if (compose::is_compose(*document)) {
    add_rewritten(in, [&](JobInputs& inputs, Diagnostics& diagnostics) {
      compose::rewrite_compose(*document, inputs, diagnostics, secrets_);
    });
  } else {
    add_roots(in);
  }
  if (specs_.size() == before && in.problems() == 0) return invalid("{}: holds no deployment", document->name());
  return in.result();
}

Result<> SpecReader::add_files(const std::vector<std::string>& paths) {
  std::vector<std::string> problems;
  for (const std::string& path : paths) {
    const auto added = Source::read(path).and_then([&](Source source) { return add_file(std::move(source)); });
    if (!added) problems.push_back(added.error().message);
  }
  if (problems.empty()) return finish_manifests();
  return invalid("{}", join(problems, "\n"));
}

void SpecReader::amend(std::vector<Spec>& deployments) {
  if (const kubernetes::Setting& setting = objects_.setting();
      setting.has_nodes && setting.budgets_read > budgets_of_cluster_)
    reset_budgets(deployments, setting);
}

Result<> SpecReader::add_jobs(const Document& document, std::span<const Value* const> jobs) {
  Document rewritten(document.name(), document.source());
  Reader in(rewritten);
  add_rewritten(in, [&](JobInputs& /*inputs*/, Diagnostics& diagnostics) {
    nomad::rewrite_running_jobs(jobs, nomad_cluster_.value_or(nomad::ClusterFacts()), rewritten, diagnostics);
  });
  return in.result();
}

void SpecReader::add(Reader& in, const Value& value) {
  if (!value) return;
  if (const auto room = make_room(value.is_list() ? value.size : 1); !room)
    return in.problem(value, room.error().message);
  for (const Value& item : in.items(value)) {
    const auto admitted = count_size(item).and_then([&] { return admit(read(in, item), in.document().name()); });
    if (!admitted) in.problem(item, admitted.error().message);
    if (has_too_much_to_run()) return;
  }
}

Spec SpecReader::read(Reader& in, const Value& value) {
  Spec spec;
  if (!helyos::deployment_keys().read(in, value, spec)) return spec;
  helyos::read_extras(in, value, spec, warnings_);
  for (const std::string& mistake : likely_mistakes(spec))
    warnings_.push_back(fmt::format("{}: {}: {}", in.document().name(), short_key(spec.key()), mistake));
  if (purpose_ == Purpose::Run && !value["image"] && !value["command"])
    in.problem(value, "needs an image or a command to run");
  for (const Value& task : purpose_ == Purpose::Run ? in.items(value["tasks"]) : std::span<const Value>()) {
    const bool has_entrypoint = value["image"] && task["args"];
    if (task.is_map() && !task["image"] && !task["command"] && !has_entrypoint)
      in.problem(task, "needs an image or a command to run");
  }
  return spec;
}

Result<> SpecReader::make_room(std::size_t more) {
  const std::size_t total = specs_.size() + more;
  if (total > limits::kDeployments) return invalid("more than the limit of 1,000,000 deployments");
  if (purpose_ == Purpose::Run && total > limits::kDeployedTogether)
    return invalid("more than the limit of 50,000 deployments; deploy fewer at a time");
  if (total > 2 * specs_.capacity()) specs_.reserve(total);
  return {};
}

Result<> SpecReader::count_size(const Value& deployment) {
  const std::size_t size = size_of_spec(deployment);
  if (size > limits::kSpecBytes)
    return invalid(
        "this deployment comes to {} bytes as JSON, above the limit of 2 MiB; keep large data in an image or a volume",
        size);
  bytes_ += size;
  if (has_too_much_to_run())
    return invalid("the deployments come to more than the limit of 32 MiB as JSON; deploy fewer at a time");
  return {};
}

bool SpecReader::has_too_much_to_run() const { return purpose_ == Purpose::Run && bytes_ > limits::kDeployedBytes; }

void SpecReader::add_roots(Reader& in) {
  const std::vector<Value>& roots = in.document().roots();
  if (const auto room = make_room(std::ranges::count_if(roots, &Value::is_map)); !room)
    return in.problem_at(0, "", room.error().message);
  for (const Value& root : roots) add(in, root);
}

void SpecReader::add_rewritten(Reader& in, const std::function<void(JobInputs&, Diagnostics&)>& rewrite) {
  JobInputs none;
  Diagnostics diagnostics;
  rewrite(inputs_ != nullptr ? *inputs_ : none, diagnostics);
  std::ranges::move(diagnostics.report(in, purpose_ == Purpose::Run), std::back_inserter(warnings_));
  // A job that is refused for its driver is not also told that it lacks a command.
  const Purpose purpose = std::exchange(purpose_, in.problems() > 0 ? Purpose::Plan : purpose_);
  const std::size_t first = specs_.size();
  add_roots(in);
  for (std::size_t i = first; i < specs_.size(); ++i) job_projects_.insert(specs_[i].project);
  purpose_ = purpose;
}

void SpecReader::add_table(Reader& in) {
  CsvTable table(in, {"name"});
  if (!table.has_header()) return;
  if (const auto room = make_room(table.rows().size()); !room) return in.problem_at(0, "rows", room.error().message);
  auto replicas = table.find("replicas");
  for (const char* other : {"instances", "count"}) replicas = replicas ? replicas : table.find(other);
  const auto models = table.find("gpu_spec");
  const auto gpu_milli = table.find("gpu_milli");
  const auto project = table.find("project");
  const auto image = table.find("image");
  const auto command = table.find("command");
  std::vector<std::string> unused;
  for (std::size_t i = 0; i < table.columns().size(); ++i) {
    const CsvTable::Column& column = table.columns()[i];
    const bool used = !column.resource.empty() || i == table.name_column() || i == replicas || i == models ||
                      i == image || i == command || i == gpu_milli || i == project ||
                      std::ranges::count(other_columns_, column.key) > 0;
    if (!used && !column.key.empty()) unused.push_back(printable(column.title));
  }
  if (!unused.empty())
    warnings_.push_back(fmt::format("{}: columns not used: {}", in.document().name(), join(unused, ", ")));

  for (const Value& row : table.rows()) {
    if (!table.check_width(row)) continue;
    if (const auto within = count_size(row); !within) {
      in.problem_at(row.offset, "row", within.error().message);
      continue;
    }
    Spec spec;
    table.require(row, table.name_column());
    table.parse(row, table.name_column(), spec.name, parse_dns_name);
    if (replicas) table.read_whole(row, *replicas, spec.replicas, limits::kReplicas);
    if (project) table.parse(row, *project, spec.project, parse_dns_name);
    table.read_resources(row, spec.pod.resources, /*takes_gpu_share=*/true);
    if (gpu_milli) read_gpu_share(table, row, *gpu_milli, spec.pod.resources);
    if (models && !CsvTable::cell(row, *models).empty()) {
      spec.rules.constraints.push_back({"model", Operator::In, split(CsvTable::cell(row, *models), '|')});
    }
    if (image) table.parse(row, *image, spec.pod.image, parse_image);
    if (command && !CsvTable::cell(row, *command).empty())
      spec.pod.command = {"/bin/sh", "-c", std::string(CsvTable::cell(row, *command))};
    if (purpose_ == Purpose::Run && spec.pod.image.empty() && spec.pod.command.empty()) {
      in.problem_at(row.offset, "row", "needs an image or a command to run, in a column of that name");
    }
    const auto admitted = admit(std::move(spec), in.document().name());
    if (!admitted) table.problem(row, table.name_column(), admitted.error().message);
  }
}

Result<> SpecReader::admit(Spec spec, const std::string& file) {
  if (spec.name.empty()) return {};  // The missing or bad name is already reported.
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
