#include "agent/artifacts/fetch_artifact.h"

#include "agent/artifacts/checksum.h"
#include "agent/artifacts/download.h"
#include "agent/artifacts/git_source.h"
#include "agent/artifacts/unpack.h"
#include "os/system_error.h"

namespace berth::agent {
namespace {

Result<Descriptor> cached_or_downloaded(const ArtifactRequest& request, const WebUrl& url, ArtifactCache& cache,
                                        FetchControl& control) {
  std::optional<Checksum> checksum;
  if (!request.checksum.empty()) {
    Result<Checksum> parsed = Checksum::parse(request.checksum);
    if (!parsed) return propagate(parsed);
    checksum = std::move(*parsed);
  }
  return cache.obtain(checksum ? checksum->key() : "", control, [&](const Descriptor& file) {
    const Result<> downloaded = download(url, request.headers, control, [&](std::string_view piece) {
      if (checksum) checksum->add(piece);
      return write_all(file, piece) ? Result<>() : cannot("write", "the download");
    });
    return downloaded && checksum ? checksum->verify() : downloaded;
  });
}

Result<> fetch_from_web(const ArtifactRequest& request, ArtifactCache& cache, FetchControl& control) {
  const Result<WebUrl> url = WebUrl::parse(request.source);
  if (!url) return propagate(url);
  if (!request.ref.empty()) return invalid("only a git source takes a ref");
  const std::string name = url->file_name();
  if (name.empty() && !request.as_file)
    return invalid("its URL ends in no file name; set as_file, and name it in path");

  const Result<Descriptor> file = cached_or_downloaded(request, *url, cache, control);
  if (!file) return propagate(file);
  Result<TreeWriter> writer = TreeWriter::open(request, control);
  if (!writer) return propagate(writer);
  const Result<> written =
      request.unpack && is_packed(name) ? unpack_archive(*file, name, *writer) : writer->copy_file(name, 0755, *file);
  return written ? writer->finish() : written;
}

}  // namespace

Result<> fetch_artifact(const ArtifactRequest& request, ArtifactCache& cache, FetchControl& control) {
  if (const Result<fs::path> path = confined_path(request.path); !path) return propagate(path);
  if (!request.source.starts_with(kGitSourcePrefix)) return fetch_from_web(request, cache, control);
  return cache.with_scratch([&](const fs::path& scratch) { return fetch_from_git(request, scratch, control); });
}

}  // namespace berth::agent
