#include "formats/document/local_file.h"

#include "formats/document/parsers.h"
#include "formats/document/source.h"
#include "model/limits.h"
#include "model/text.h"

namespace berth {

std::filesystem::path directory_of(const Document& document) {
  return std::filesystem::path(".") / std::filesystem::path(document.name()).parent_path();
}

Result<std::string> read_local_text(const std::filesystem::path& path, std::string_view advice) {
  std::error_code failure;
  const std::uintmax_t size = std::filesystem::file_size(path, failure);
  if (failure) return invalid("cannot read {}: {}", quote(path.lexically_normal().string()), failure.message());
  if (size > limits::kMebibyte) return invalid("is larger than the limit of 1 MiB{}", advice);
  Result<Source> source = Source::read(path);
  if (!source) return propagate(source);
  if (!is_utf8(source->text) || source->text.find('\0') != std::string::npos)
    return invalid("is not UTF-8 text{}", advice);
  return std::move(source->text);
}

}  // namespace berth
