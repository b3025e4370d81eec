#include "os/whole_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <memory>

#include "model/text.h"

namespace berth {
namespace {

tl::unexpected<Error> file_error(std::string_view action, const std::filesystem::path& file) {
  const int cause = errno;
  return fail(ErrorCode::Unavailable, "cannot {} {}: {}", action, printable(file.string()),
              std::generic_category().message(cause));
}

bool synchronise(const std::filesystem::path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const bool done = ::fsync(descriptor) == 0;
  ::close(descriptor);
  return done;
}

}  // namespace

Result<std::string> read_file(const std::filesystem::path& file) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(file.c_str(), "rbe"), std::fclose);
  if (!stream) return file_error("read", file);
  std::string text;
  std::array<char, 4096> block;
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), stream.get()))
    text.append(block.data(), count);
  if (std::ferror(stream.get()) != 0) return file_error("read", file);
  return text;
}

Result<> replace_file(const std::filesystem::path& file, std::string_view text, Survives survives) {
  const auto settle = [&](const std::filesystem::path& path) {
    return survives == Survives::Crash || synchronise(path);
  };
  std::string draft = file.string() + ".XXXXXX";
  const int made = ::mkostemp(draft.data(), O_CLOEXEC);
  if (made < 0) return file_error("write", file);
  ::close(made);
  if ((std::ofstream(draft) << text << std::flush) && settle(draft) && ::rename(draft.c_str(), file.c_str()) == 0 &&
      settle(std::filesystem::absolute(file).parent_path())) {
    return {};
  }
  auto failed = file_error("write", file);
  ::unlink(draft.c_str());
  return failed;
}

}  // namespace berth
