#include "agent/artifacts/tree_writer.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>

#include "model/text.h"
#include "os/system_error.h"

namespace berth::agent {
namespace {

constexpr std::size_t kArtifactBlockSize = 65536;

tl::unexpected<Error> not_a_single_file() { return invalid("as_file is set, but it does not hold exactly one file"); }

}  // namespace

TreeWriter::TreeWriter(const ArtifactRequest& request, FetchControl& control, Descriptor top)
    : request_(request),
      control_(control),
      top_(std::move(top)),
      parents_{request.owner},
      buffer_(kArtifactBlockSize) {}

Result<TreeWriter> TreeWriter::open(const ArtifactRequest& request, FetchControl& control) {
  Result<Descriptor> top = control.guarded([&] {
    return open_directory_beneath(request.root, request.as_file ? request.path.parent_path() : request.path,
                                  request.owner);
  });
  if (!top) return propagate(top);
  return TreeWriter(request, control, std::move(*top));
}

Result<> TreeWriter::add_file(const fs::path& name, mode_t mode, const Source& source,
                              std::optional<std::time_t> modified) {
  if (request_.as_file && files_ > 0) return not_a_single_file();
  const fs::path path = request_.as_file ? request_.path.filename() : name;
  Result<StagedFile> staged = control_.guarded([&]() -> Result<StagedFile> {
    Result<Descriptor> parent = parent_for(path);
    if (!parent) return propagate(parent);
    return StagedFile::create(std::move(*parent), path);
  });
  if (!staged) return propagate(staged);
  if (Result<> filled = fill(staged->file(), path, source); !filled) return filled;
  if (modified) {
    const std::array<timespec, 2> times{{{0, UTIME_OMIT}, {*modified, 0}}};
    futimens(staged->file().get(), times.data());
  }
  return control_.guarded([&] { return staged->commit(mode & 0777, request_.owner); });
}

Result<> TreeWriter::copy_file(const fs::path& name, mode_t mode, const Descriptor& from) {
  return add_file(name, mode, [&](std::span<char> buffer) -> Result<std::size_t> {
    const ssize_t size = TEMP_FAILURE_RETRY(read(from.get(), buffer.data(), buffer.size()));
    if (size < 0) return cannot("read", "what was downloaded");
    return static_cast<std::size_t>(size);
  });
}

Result<> TreeWriter::add_directory(const fs::path& name, mode_t mode) {
  const Result<fs::path> path = confined_path(name);
  if (!path) return propagate(path);
  if (request_.as_file || path->empty()) return skip();
  return control_.guarded([&]() -> Result<> {
    const Result<Descriptor> parent = parent_for(*path);
    if (!parent) return propagate(parent);
    // An agent that is not root must still be able to fill it.
    MissingDirectories itself{request_.owner, (mode & 0777) | S_IRWXU};
    return descend(*parent, path->filename(), &itself).map([](const Descriptor&) {});
  });
}

Result<> TreeWriter::add_symbolic_link(const fs::path& name, const fs::path& target) {
  return control_.guarded([&]() -> Result<> {
    const Result<Descriptor> parent = parent_for_link(name);
    if (!parent) return propagate(parent);
    const std::string leaf = name.filename();
    const std::optional<Owner>& owner = request_.owner;
    if (symlinkat(target.c_str(), parent->get(), leaf.c_str()) != 0) return cannot_at("make the link", name);
    if (!owner) return {};
    // Pinned first, since the pod may have put something else under the name by now.
    const Descriptor link(openat(parent->get(), leaf.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
    struct stat status {};
    if (!link || fstat(link.get(), &status) != 0 ||
        (S_ISLNK(status.st_mode) && fchownat(link.get(), "", owner->user, owner->group, AT_EMPTY_PATH) != 0))
      return cannot_at("set the owner of", name);
    return {};
  });
}

Result<> TreeWriter::add_hard_link(const fs::path& name, const fs::path& target) {
  const Result<fs::path> original = confined_path(target);
  if (!original) return invalid("the hard link {} leads outside the archive", quote(name.native()));
  // Tar writes such a link for a file that it was given twice.
  if (*original == name.lexically_normal()) return skip();
  return control_.guarded([&]() -> Result<> {
    const Result<Descriptor> from = descend(top_, original->parent_path(), nullptr);
    if (!from) return propagate(from);
    const Result<Descriptor> parent = parent_for_link(name);
    if (!parent) return propagate(parent);
    // Without AT_SYMLINK_FOLLOW, this links to a symbolic link itself, and not to where that leads.
    if (linkat(from->get(), original->filename().c_str(), parent->get(), name.filename().c_str(), 0) != 0)
      return cannot_at("make the link", name);
    return {};
  });
}

Result<> TreeWriter::finish() const { return request_.as_file && files_ == 0 ? not_a_single_file() : Result<>(); }

Result<Descriptor> TreeWriter::parent_for(const fs::path& name) {
  if (const Result<fs::path> path = confined_path(name); !path) return propagate(path);
  if (!name.has_filename() || name.filename() == ".") return invalid("{} is not a file's name", quote(name.native()));
  if (name.native().size() >= PATH_MAX) return invalid("{} is too long a path", quote(name.native()));
  Result<Descriptor> parent = descend(top_, name.parent_path(), &parents_);
  if (const Result<> allowed = count(0, 1 + std::exchange(parents_.made, 0)); !allowed) return propagate(allowed);
  return parent;
}

Result<Descriptor> TreeWriter::parent_for_link(const fs::path& name) {
  if (request_.as_file) return not_a_single_file();
  Result<Descriptor> parent = parent_for(name);
  if (parent && unlinkat(parent->get(), name.filename().c_str(), 0) != 0 && errno != ENOENT)
    return cannot_at("replace", name);
  return parent;
}

Result<> TreeWriter::fill(const Descriptor& file, const fs::path& name, const Source& source) {
  while (true) {
    const Result<std::size_t> size = source(buffer_);
    if (!size) return propagate(size);
    if (*size == 0) return {};
    if (Result<> allowed = count(static_cast<std::int64_t>(*size), 0); !allowed) return allowed;
    if (!write_all(file, {buffer_.data(), *size})) return cannot_at("write", name);
  }
}

Result<> TreeWriter::count(std::int64_t bytes, std::int64_t files) {
  size_.value += bytes;
  files_ += files;
  control_.advance("writing", size_);
  return control_.check().and_then([&] { return control_.check_unpacked(size_, files_); });
}

}  // namespace berth::agent
