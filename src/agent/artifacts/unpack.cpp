#include "agent/artifacts/unpack.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <memory>

#include "model/text.h"

namespace berth::agent {
namespace {

struct Packing {
  std::string_view ending;
  /// The raw format is a single compressed file.
  int (*enable_format)(archive*);
};

/// `.tar.gz` must come before `.gz`, and so on.
constexpr std::array<Packing, 13> kPackings{{{".tar", archive_read_support_format_tar},
                                             {".tar.gz", archive_read_support_format_tar},
                                             {".tgz", archive_read_support_format_tar},
                                             {".tar.bz2", archive_read_support_format_tar},
                                             {".tbz2", archive_read_support_format_tar},
                                             {".tar.xz", archive_read_support_format_tar},
                                             {".txz", archive_read_support_format_tar},
                                             {".tar.zst", archive_read_support_format_tar},
                                             {".zip", archive_read_support_format_zip_seekable},
                                             {".gz", archive_read_support_format_raw},
                                             {".bz2", archive_read_support_format_raw},
                                             {".xz", archive_read_support_format_raw},
                                             {".zst", archive_read_support_format_raw}}};

const Packing* packing_of(std::string_view file_name) {
  const std::string name = lower(file_name);
  const auto* found = std::ranges::find_if(kPackings, [&](const Packing& one) { return name.ends_with(one.ending); });
  return found == kPackings.end() ? nullptr : found;
}

/// Libarchive converts names to the thread's locale, and in the "C" locale it loses those that are not ASCII.
class Utf8Locale {
 public:
  Utf8Locale() = default;
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() {
    uselocale(previous_);
    if (utf8_ != nullptr) freelocale(utf8_);
  }

 private:
  locale_t utf8_ = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  locale_t previous_ = uselocale(utf8_);
};

tl::unexpected<Error> unreadable_archive(archive* reader) {
  const char* cause = archive_error_string(reader);
  const bool of_the_node = archive_errno(reader) == EIO;
  return fail(of_the_node ? ErrorCode::Unavailable : ErrorCode::Invalid, "it cannot be unpacked: {}",
              cause == nullptr ? "it is damaged" : printable(trim(cause)));
}

TreeWriter::Source data_of_entry(archive* reader) {
  return [reader](std::span<char> buffer) -> Result<std::size_t> {
    const la_ssize_t size = archive_read_data(reader, buffer.data(), buffer.size());
    if (size < 0) return unreadable_archive(reader);
    return static_cast<std::size_t>(size);
  };
}

Result<> unpack_entry(archive* reader, archive_entry* entry, TreeWriter& writer) {
  const char* name = archive_entry_pathname(entry);
  if (name == nullptr) return invalid("it cannot be unpacked: the name of a file in it cannot be read");
  if (const char* target = archive_entry_hardlink(entry)) return writer.add_hard_link(name, target);
  const mode_t mode = archive_entry_perm(entry);
  switch (archive_entry_filetype(entry)) {
    case AE_IFREG: return writer.add_file(name, mode, data_of_entry(reader), archive_entry_mtime(entry));
    case AE_IFDIR: return writer.add_directory(name, mode);
    case AE_IFLNK: {
      const char* target = archive_entry_symlink(entry);
      return writer.add_symbolic_link(name, target == nullptr ? "" : target);
    }
    default: return writer.skip();
  }
}

}  // namespace

bool is_packed(std::string_view file_name) { return packing_of(file_name) != nullptr; }

Result<> unpack_archive(const Descriptor& file, std::string_view file_name, TreeWriter& writer) {
  const Utf8Locale locale;
  const Packing& packing = *packing_of(file_name);
  const std::unique_ptr<archive, int (*)(archive*)> owned(archive_read_new(), archive_read_free);
  archive* reader = owned.get();
  for (const auto enable : {packing.enable_format, archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                            archive_read_support_filter_xz, archive_read_support_filter_zstd}) {
    // A mere warning means that libarchive would run another program.
    if (reader == nullptr || enable(reader) != ARCHIVE_OK)
      return fail(ErrorCode::Unavailable, "this node's libarchive lacks gzip, bzip2, xz or zstd");
  }
  if (archive_read_open_fd(reader, file.get(), 65536) != ARCHIVE_OK) return unreadable_archive(reader);

  while (true) {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(reader, &entry);
    if (status == ARCHIVE_EOF) return {};
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) return unreadable_archive(reader);
    if (archive_format(reader) == ARCHIVE_FORMAT_RAW) {
      if (archive_filter_code(reader, 0) == ARCHIVE_FILTER_NONE)
        return invalid("it cannot be unpacked: its name ends in {}, but it is not compressed", packing.ending);
      file_name.remove_suffix(packing.ending.size());
      return writer.add_file(file_name, 0755, data_of_entry(reader));
    }
    if (Result<> written = unpack_entry(reader, entry, writer); !written) return written;
  }
}

}  // namespace berth::agent
