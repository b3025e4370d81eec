#include "os/whole_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <memory>

#include "model/text.h"
#include "os/descriptor.h"
#include "os/system_error.h"

namespace berth {
namespace {

bool synchronise(const std::filesystem::path& path) { return ::fsync(open_file(path, O_RDONLY).get()) == 0; }

}  // namespace

Result<std::string> read_file(const std::filesystem::path& file) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(file.c_str(), "rbe"), std::fclose);
  if (!stream) return cannot("read", printable(file.string()));
  std::string text;
  std::array<char, 4096> block;
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), stream.get()))
    text.append(block.data(), count);
  if (std::ferror(stream.get()) != 0) return cannot("read", printable(file.string()));
  return text;
}

Result<> replace_file(const std::filesystem::path& file, std::string_view text, Survives survives) {
  const auto persist = [&](const std::filesystem::path& path) {
    return survives == Survives::Crash || synchronise(path);
  };
  std::string draft = file.string() + ".XXXXXX";
  const int made = ::mkostemp(draft.data(), O_CLOEXEC);
  if (made < 0) return cannot("write", printable(file.string()));
  ::close(made);
  if ((std::ofstream(draft) << text << std::flush) && persist(draft) && ::rename(draft.c_str(), file.c_str()) == 0 &&
      persist(std::filesystem::absolute(file).parent_path())) {
    return {};
  }
  auto failed = cannot("write", printable(file.string()));
  ::unlink(draft.c_str());
  return failed;
}

}  // namespace berth
