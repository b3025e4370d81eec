#include "agent/pod/pod_files.h"

#include "model/limits.h"
#include "model/references.h"
#include "model/text.h"
#include "os/whole_file.h"
#include "templates/template.h"

namespace berth::agent {
namespace {

using Variables = std::map<std::string, std::string>;

/// All of a pod's files together. They are held in memory until each is known to be whole.
constexpr std::size_t kMostRendered = 32 * limits::kMebibyte;

/// What a template's `env` finds: the pod's variables, and its node's labels under the names that references have.
Variables template_environment(const PodOrder& order, const PodContext& context) {
  Variables env = launch_for(order, context).env;
  std::vector<std::string> references{"node.unique.name",
                                      "node.unique.id",
                                      "node.datacenter",
                                      "node.pool",
                                      "node.class",
                                      "node.address",
                                      "attr.unique.network.ip-address"};
  for (const auto& [label, value] : order.node) references.insert(references.end(), {"meta." + label, "attr." + label});
  for (const std::string& name : references) {
    if (const auto label = order.node.find(node_fact(name)); label != order.node.end())
      env.try_emplace(name, as_referenced(name, label->second));
  }
  if (const auto region = env.find("NOMAD_REGION"); region != env.end()) env.try_emplace("node.region", region->second);
  return env;
}

Result<templates::Rendering> render_file(const File& file, const PodOrder& order, const PodContext& context,
                                         const templates::Context& reads) {
  if (!file.is_template) return templates::Rendering{.text = file.content};
  const templates::Delimiters delimiters{file.left_delimiter, file.right_delimiter};
  if (file.source.empty()) return templates::render(file.content, delimiters, reads);
  return site_of(order, context, file.source, file.source_volume)
      .and_then([](const PodSite& site) { return read_beneath(site.root, site.relative, limits::kMebibyte); })
      .and_then([&](const std::string& text) { return templates::render(text, delimiters, reads); });
}

/// Returns whether the text is new.
Result<bool> write_file(std::size_t index, const std::string& text, const PodOrder& order, const PodContext& context,
                        PodFiles::Which which) {
  const File& file = order.pod->files[index];
  const fs::path mounted = mounted_file(context, index);
  const fs::path copy = fs::path(mounted) += ".last";
  const bool is_new = read_file(copy) != text;
  if (!is_new && which == PodFiles::Which::Changed) return false;
  Result<PodSite> site = site_of(order, context, file.path, file.volume);
  if (!site) return propagate(site);
  if (site->root.empty()) *site = {mounted.parent_path(), mounted.filename(), {}, true};
  return make_private_directory(mounted.parent_path())
      .and_then([&] {
        return write_beneath(site->root, site->relative, text, file.mode, site->owner,
                             site->mounted_alone ? Replace::InPlace : Replace::Atomically);
      })
      .and_then([&] { return replace_file(copy, text, Survives::Crash); })
      .map([&] { return is_new; });
}

tl::unexpected<Error> about_file(const File& file, const Error& error) {
  return fail(error.code, "the file {}: {}", quote(file.path), error.message);
}

}  // namespace

Result<PodFiles::Outcome> PodFiles::write(const PodOrder& order, const PodContext& context, const NodeInputs& inputs,
                                          Which which) {
  const std::vector<File>& files = order.pod->files;
  const Variables env = order.pod->has_templates() ? template_environment(order, context) : Variables();
  const templates::Context reads{env, std::string(project_in(order.deployment)), [&](const InputKey& key) {
                                   used_.insert(key);  // Even if the rendering fails, since another answer may mend it.
                                   return inputs.find(key);
                                 }};
  used_.clear();
  Outcome outcome;
  std::vector<std::string> texts;
  std::size_t bytes = 0;
  Variables variables;
  for (const File& file : files) {
    Result<templates::Rendering> rendering = render_file(file, order, context, reads);
    if (!rendering) return about_file(file, rendering.error());
    if (outcome.waits_for.empty()) outcome.waits_for = rendering->waits_for;
    const Result<Variables> loaded = file.env ? templates::parse_variables(rendering->text) : Variables();
    if (!loaded) return about_file(file, loaded.error());
    for (const auto& [name, value] : *loaded) variables[name] = value;
    bytes += texts.emplace_back(std::move(rendering->text)).size();
    if (bytes > kMostRendered) return invalid("its files come to more than the limit of 32 MiB");
  }
  if (!outcome.waits_for.empty()) return outcome;
  variables_ = std::move(variables);
  for (std::size_t i = 0; i < files.size(); ++i) {
    const Result<bool> is_new = write_file(i, texts[i], order, context, which);
    if (!is_new) return about_file(files[i], is_new.error());
    if (*is_new && files[i].is_template) outcome.reactions.insert(files[i].on_change);
  }
  return outcome;
}

}  // namespace berth::agent
