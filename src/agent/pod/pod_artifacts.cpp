#include "agent/pod/pod_artifacts.h"

#include "agent/pod/expansion.h"
#include "model/text.h"
#include "os/whole_file.h"

namespace berth::agent {
namespace {

/// An empty file in the pod's directory, once the artifact is in place.
fs::path done_mark(const fs::path& pod_dir, const ArtifactRequest& request) {
  const std::string identity =
      fmt::format("{}\n{}\n{}\n{}", request.source, request.ref, request.root.string(), request.path.string());
  return pod_dir / fmt::format("artifact-{:016x}.done", std::hash<std::string>()(identity));
}

/// The source as it was written, without a login or a query.
std::string shown_source(const std::string& source) {
  std::string shown = source.substr(0, source.find('?'));
  const std::size_t host = shown.find("//") + 2;
  if (const std::size_t login = shown.rfind('@', shown.find('/', host)); login != std::string::npos && login >= host)
    shown.erase(host, login + 1 - host);
  return printable(shown);
}

}  // namespace

Result<std::vector<ArtifactRequest>> PodArtifacts::still_to_fetch(const PodOrder& order, const PodContext& context) {
  std::vector<ArtifactRequest> requests;
  if (order.pod->artifacts.empty()) return requests;
  const Expansion::Texts env = launch_for(order, context).env;
  const Expansion::Texts none;
  Expansion expansion(env, order.pod->env, none, order.node);
  const auto filled = [&](const std::string& text) { return order.pod->expand ? expansion.fill(text) : text; };
  for (const Artifact& artifact : order.pod->artifacts) {
    const Result<PodSite> site = site_of(order, context, artifact.path, artifact.volume);
    if (!site) return propagate(site);
    if (site->root.empty()) return invalid("the artifact's path {} is in no volume", quote(artifact.path));
    ArtifactRequest& request = requests.emplace_back(
        ArtifactRequest{filled(artifact.source), shown_source(artifact.source), artifact.checksum, filled(artifact.ref),
                        artifact.headers, artifact.unpack, artifact.as_file, site->root, site->relative, site->owner});
    for (auto& [name, value] : request.headers) value = filled(value);
    if (is_there(done_mark(context.pod_dir, request))) requests.pop_back();
  }
  return requests;
}

PodArtifacts::PodArtifacts(ArtifactStore& store, const fs::path& pod_dir, std::vector<ArtifactRequest> requests,
                           Handlers handlers)
    : store_(store), pod_dir_(pod_dir), requests_(std::move(requests)), handlers_(std::move(handlers)) {
  fetch_next();
}

void PodArtifacts::fetch_next() {
  fetching_ = store_.fetch(requests_[next_++], handlers_.on_progress, [this](const Result<>& fetched) {
    const Result<> marked =
        fetched.and_then([&] { return replace_file(done_mark(pod_dir_, requests_[next_ - 1]), "", Survives::Crash); });
    if (marked && next_ < requests_.size()) return fetch_next();
    std::exchange(handlers_.done, nullptr)(marked);
  });
}

}  // namespace berth::agent
