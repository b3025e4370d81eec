#include "agent/artifacts/git_source.h"

#include <fcntl.h>

#include "agent/artifacts/git_command.h"
#include "agent/artifacts/tree_writer.h"
#include "agent/artifacts/web_url.h"
#include "model/text.h"
#include "os/system_error.h"
#include "os/tree.h"

namespace berth::agent {
namespace {

struct GitSource {
  std::string url;
  std::string ref;
  /// The directory or the file to take. Empty for everything.
  fs::path part;
};

Result<GitSource> parse_git_source(const ArtifactRequest& request) {
  GitSource source{request.source.substr(kGitSourcePrefix.size()), request.ref};
  if (const std::size_t query = source.url.find('?'); query != std::string::npos) {
    for (const std::string& option : split(source.url.substr(query + 1), '&')) {
      if (!option.starts_with("ref=") && !option.starts_with("depth="))
        return invalid("the query of a git URL may have only ref and depth");
      if (option.starts_with("ref=") && source.ref.empty()) source.ref = percent_decoded(option.substr(4));
    }
    source.url.resize(query);
  }
  const std::size_t scheme = source.url.find("://");
  const std::size_t slashes = source.url.find("//", scheme == std::string::npos ? 0 : scheme + 3);
  if (slashes != std::string::npos) {
    const Result<fs::path> part = confined_path(source.url.substr(slashes + 2));
    if (!part) return invalid("the path after // leads outside the repository");
    source.part = *part;
    source.url.resize(slashes);
  }
  if (source.url.empty() || has_control_character(source.url)) return invalid("its URL is not valid");
  if (source.ref.starts_with('-') || has_control_character(source.ref))
    return invalid("{} is not a branch, tag or commit", quote(source.ref));
  return source;
}

/// Moves the login of an http or https URL into a header, to keep it off the command line, which any user can read.
Result<> configure_git_headers(GitCommand& git, GitSource& source, const net::Headers& given) {
  const Result<WebUrl> url = WebUrl::parse(source.url);
  if (!url) return given.empty() ? Result<>() : invalid("headers need an http or https URL");
  const Result<net::Headers> headers = url->headers_with(given);
  if (!headers) return propagate(headers);
  source.url = url->origin() + url->target;
  for (const auto& [name, value] : *headers) git.configure("http.extraHeader", fmt::format("{}: {}", name, value));
  // Git would send them on to another host.
  if (!headers->empty()) git.configure("http.followRedirects", "false");
  return {};
}

Result<> clone_git_source(GitCommand& git, const GitSource& source, const fs::path& scratch) {
  const auto clone = [&](const std::vector<std::string>& options) {
    std::vector<std::string> words{"clone", "--progress", "--no-checkout", "--template=", "--separate-git-dir=git"};
    words.insert(words.end(), options.begin(), options.end());
    words.insert(words.end(), {"--", source.url, GitCommand::kWorkTree});
    return git.run(std::move(words));
  };
  // A shallow clone is the cheapest, but cannot name a commit, and not every server offers one.
  std::string revision = "HEAD";
  Result<std::string> failure =
      source.ref.empty() ? clone({"--depth=1"}) : clone({"--depth=1", "--branch=" + source.ref});
  if (failure && !failure->empty()) {
    for (const char* name : {"git", GitCommand::kWorkTree})
      if (Result<> removed = remove_tree(scratch / name); !removed) return removed;
    failure = clone({});
    if (!source.ref.empty()) revision = source.ref;
  }
  if (!failure) return propagate(failure);
  if (!failure->empty()) return invalid("{}", *failure);

  // Here `--` follows the revision, to say that it is not a path. It cannot be an option, as it starts with no dash.
  failure = git.run({"-C", GitCommand::kWorkTree, "checkout", "--force", revision, "--"});
  if (!failure) return propagate(failure);
  if (!failure->empty()) return invalid("it has no branch, tag or commit {} to check out", quote(revision));
  return {};
}

Result<> copy_git_entry(const fs::path& from, const fs::path& name, TreeWriter& writer) {
  struct stat status {};
  if (lstat(from.c_str(), &status) != 0) return cannot_at("read", name);
  if (S_ISDIR(status.st_mode)) return writer.add_directory(name, 0755);
  if (S_ISLNK(status.st_mode)) {
    std::error_code error;
    return writer.add_symbolic_link(name, fs::read_symlink(from, error));
  }
  const Descriptor file = open_file(from, O_RDONLY | O_NOFOLLOW);
  if (!file) return cannot_at("read", name);
  return writer.copy_file(name, (status.st_mode & S_IXUSR) != 0 ? 0755 : 0644, file);
}

Result<> copy_git_directory(const fs::path& from, TreeWriter& writer) {
  std::error_code error;
  for (fs::recursive_directory_iterator entry(from, error), end; !error && entry != end; entry.increment(error)) {
    if (entry->path().filename() == ".git") continue;
    if (Result<> copied = copy_git_entry(*entry, entry->path().lexically_relative(from), writer); !copied)
      return copied;
  }
  if (error) return invalid("its files cannot be read: {}", error.message());
  return {};
}

}  // namespace

Result<> fetch_from_git(const ArtifactRequest& request, const fs::path& scratch, FetchControl& control) {
  if (!request.checksum.empty()) return invalid("a git source takes no checksum; give a commit as its ref");
  Result<GitSource> source = parse_git_source(request);
  if (!source) return propagate(source);
  GitCommand git(scratch, control);
  if (Result<> configured = configure_git_headers(git, *source, request.headers); !configured) return configured;
  if (Result<> cloned = clone_git_source(git, *source, scratch); !cloned) return cloned;

  // The repository's own links must not lead the copy to the node's files.
  const fs::path tree = scratch / GitCommand::kWorkTree;
  const fs::path from = tree / source->part;
  struct stat status {};
  if (!descend(open_file(tree, O_RDONLY | O_DIRECTORY), source->part.parent_path(), nullptr) ||
      lstat(from.c_str(), &status) != 0 || S_ISLNK(status.st_mode))
    return invalid("the path after // is not a directory or a file of the repository");

  Result<TreeWriter> writer = TreeWriter::open(request, control);
  if (!writer) return propagate(writer);
  const Result<> copied =
      S_ISDIR(status.st_mode) ? copy_git_directory(from, *writer) : copy_git_entry(from, from.filename(), *writer);
  return copied ? writer->finish() : copied;
}

}  // namespace berth::agent
