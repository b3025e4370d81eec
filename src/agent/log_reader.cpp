#include "agent/log_reader.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <bit>

#include "agent/logs/rotating_log.h"
#include "agent/safe_name.h"
#include "model/text.h"
#include "os/descriptor.h"
#include "os/system_error.h"

namespace berth::agent {
namespace {

constexpr std::int64_t kLongestCharacter = 4;

/// One of a pod's log files, with the size that it had when it was opened. A missing file reads as empty.
struct LogFile {
  Descriptor file{-1};
  std::int64_t size = 0;
  std::uint64_t inode = 0;
  /// When the file was created. Zero if the file system does not record it.
  statx_timestamp created{};

  [[nodiscard]] std::string read(std::int64_t from, std::int64_t to) const {
    from = std::clamp<std::int64_t>(from, 0, size);
    std::string text(std::clamp(to, from, size) - from, '\0');
    text.resize(std::max<ssize_t>(0, TEMP_FAILURE_RETRY(pread(file.get(), text.data(), text.size(), from))));
    return text;
  }

  /// A cursor identifies the file by its inode, so that it survives rotation. Inodes are reused, so it also holds the
  /// time of creation and an FNV-1a hash of the bytes before the offset.
  [[nodiscard]] std::string cursor_at(std::int64_t offset) const {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const unsigned char byte : read(offset - 256, offset)) hash = (hash ^ byte) * 0x100000001b3;
    return fmt::format("{}-{:x}-{:x}-{:x}-{:x}", offset, inode, created.tv_sec, created.tv_nsec, hash);
  }
};

/// A pod can write in its directory, so this refuses symbolic and hard links, and does not block on a FIFO.
Result<LogFile> open_log(const Descriptor& dir, std::string_view name) {
  Descriptor file(openat(dir.get(), std::string(name).c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  if (!file && errno == ENOENT) return LogFile{};
  struct statx info {};
  if (!file || statx(file.get(), "", AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, &info) != 0)
    return cannot("read", name);
  if (!S_ISREG(info.stx_mode) || info.stx_nlink > 1) return invalid("{} is not a plain file", name);
  return LogFile{std::move(file), static_cast<std::int64_t>(info.stx_size), info.stx_ino,
                 (info.stx_mask & STATX_BTIME) != 0 ? info.stx_btime : statx_timestamp{}};
}

/// The two log files, read as one text.
struct Output {
  LogFile older;
  LogFile newer;

  [[nodiscard]] std::int64_t size() const { return older.size + newer.size; }

  [[nodiscard]] std::string read(std::int64_t from, std::int64_t to) const {
    return older.read(from, to) + newer.read(from - older.size, to - older.size);
  }

  [[nodiscard]] std::string cursor_at(std::int64_t position) const {
    if (position == 0) return "0";
    return position <= older.size ? older.cursor_at(position) : newer.cursor_at(position - older.size);
  }

  [[nodiscard]] Result<std::int64_t> position_of(const std::string& cursor) const {
    const auto offset = to_integer(std::string_view(cursor).substr(0, cursor.find('-')));
    if (!offset) return invalid("{} is not a cursor", quote(cursor));
    if (*offset <= older.size && older.cursor_at(*offset) == cursor) return *offset;
    if (*offset <= newer.size && newer.cursor_at(*offset) == cursor) return older.size + *offset;
    return 0;
  }
};

Result<Output> open_output(const Descriptor& dir) {
  constexpr int kAttempts = 8;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    Result<LogFile> older = open_log(dir, kOlderLogFile);
    if (!older) return propagate(older);
    Result<LogFile> newer = open_log(dir, kLogFile);
    if (!newer) return propagate(newer);
    // The two belong together unless a rotation came between them.
    const Result<LogFile> again = open_log(dir, kOlderLogFile);
    if (again && again->inode == older->inode) return Output{std::move(*older), std::move(*newer)};
  }
  return fail(ErrorCode::Unavailable, "its output rotates faster than it can be read");
}

/// How many bytes at the end begin a character and do not finish it.
std::int64_t partial_character_bytes(std::string_view text) {
  for (std::int64_t have = 1; have < kLongestCharacter && have <= std::ssize(text); ++have) {
    const int length = std::countl_one(static_cast<unsigned char>(text[text.size() - have]));
    if (length != 1) return length > have && length <= kLongestCharacter ? have : 0;
  }
  return 0;
}

/// A last line counts with or without its newline.
std::int64_t start_of_tail(const Output& output, int lines) {
  constexpr std::int64_t kBlock = 64 << 10;
  if (lines <= 0)
    return output.size() - partial_character_bytes(output.read(output.size() - kLongestCharacter, output.size()));
  for (std::int64_t end = output.size() - 1; end > 0; end -= kBlock) {
    const std::int64_t begin = std::max<std::int64_t>(0, end - kBlock);
    const std::string block = output.read(begin, end);
    for (std::int64_t after = std::ssize(block); after > 0; --after) {
      if (block[after - 1] == '\n' && --lines == 0) return begin + after;
    }
  }
  return 0;
}

Result<std::int64_t> start_of(const LogQuery& query, const Output& output) {
  if (!query.cursor.empty()) return output.position_of(query.cursor);
  return query.tail ? start_of_tail(output, *query.tail) : 0;
}

Result<LogPage> read_page(const DataDir& data, const LogQuery& query) {
  if (!is_safe_program_name(query.pod)) return invalid("{} is not a pod's name", quote(query.pod));
  constexpr int kFlags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW;
  Descriptor dir = open_file(data.pods() / query.pod, kFlags);
  const bool retired = !dir && errno == ENOENT;
  if (retired) dir = open_file(data.logs() / query.pod, kFlags);
  if (!dir && errno == ENOENT) return fail(ErrorCode::NotFound, "its node has no output of {}", query.pod);
  if (!dir) return cannot("read the output of", query.pod);

  const Result<Output> output = open_output(dir);
  if (!output) return propagate(output);
  const Result<std::int64_t> start = start_of(query, *output);
  if (!start) return propagate(start);
  const std::int64_t end = *start + static_cast<std::int64_t>(kLogPageBytes);
  LogPage page{.text = output->read(*start, end), .more = end < output->size()};
  page.ended = retired && !page.more;
  if (!page.ended) page.text.resize(page.text.size() - partial_character_bytes(page.text));
  page.cursor = output->cursor_at(*start + std::ssize(page.text));
  return page;
}

}  // namespace

LogPage read_log(const DataDir& data, const LogQuery& query) {
  Result<LogPage> read = read_page(data, query);
  LogPage page = read ? std::move(*read) : LogPage{.error = read.error().message};
  page.id = query.id;
  return page;
}

}  // namespace berth::agent
