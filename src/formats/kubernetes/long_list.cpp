#include "formats/kubernetes/long_list.h"

#include <re2/re2.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "formats/document/source.h"
#include "model/limits.h"
#include "model/text.h"

namespace berth::kubernetes {
namespace {

constexpr std::size_t kChunk = 256 << 10;
constexpr std::uintmax_t kLongestList = std::uintmax_t{16} << 30;

/// Appends a chunk, and returns whether there was any.
bool read_more(std::ifstream& file, std::string& text) {
  const std::size_t before = text.size();
  text.resize(before + kChunk);
  text.resize(before + file.read(text.data() + before, kChunk).gcount());
  return text.size() > before;
}

struct ListStart {
  Format format;
  /// Where its first item starts.
  std::size_t offset;
};

std::optional<ListStart> find_start(const std::string& head) {
  static const RE2 kJson(
      R"re(\x{FEFF}?\s*\{\s*(?:"(?:apiVersion|kind)"\s*:\s*"\w+"\s*,\s*|"metadata"\s*:\s*\{[^{}]*\}\s*,\s*)*"items"\s*:\s*\[)re");
  static const RE2 kYaml(R"(\x{FEFF}?(?:(?:apiVersion:|kind:|#|---).*\n)*items:\r?\n)");
  for (const auto& [pattern, format] : {std::pair(&kJson, Format::JSON), std::pair(&kYaml, Format::YAML)}) {
    if (re2::StringPiece rest(head); RE2::Consume(&rest, *pattern)) return ListStart{format, head.size() - rest.size()};
  }
  return std::nullopt;
}

/// Finds the commas between the items of a JSON list, in text that arrives piece by piece.
class ItemSplitter {
 public:
  /// The position of the last such comma in the piece, or npos.
  std::size_t last_comma_in(std::string_view piece) {
    std::size_t last = std::string_view::npos;
    for (std::size_t i = 0; i < piece.size() && depth_ >= 0; ++i) {
      if (std::exchange(is_escaped_, false)) continue;
      // Most of the text is indentation, or within strings.
      while (i + kSpaces.size() < piece.size() && piece.compare(i, kSpaces.size(), kSpaces) == 0) i += kSpaces.size();
      while (in_string_ && i + 1 < piece.size() && piece[i] != '"' && piece[i] != '\\') ++i;
      const char c = piece[i];
      if (c == '"') in_string_ = !in_string_;
      is_escaped_ = c == '\\';
      if (in_string_) continue;
      if (c == '{' || c == '[') ++depth_;
      if (c == '}' || c == ']') --depth_;
      if (c == ',' && depth_ == 0) last = i;
    }
    return last;
  }

 private:
  static constexpr std::string_view kSpaces = "    ";

  int depth_ = 0;
  bool in_string_ = false;
  bool is_escaped_ = false;
};

Result<> add_items(Source source, Inventory& inventory) {
  return parse(std::move(source)).and_then([&](const Document& document) {
    Reader in(document);
    for (const Value& root : document.roots()) inventory.add(in, root);
    return in.result();
  });
}

}  // namespace

bool is_long_list(const std::string& path) {
  std::error_code unknown;
  const std::uintmax_t size = std::filesystem::file_size(path, unknown);
  if (unknown || size <= limits::kYamlBytes) return false;
  std::ifstream file(path, std::ios::binary);
  std::string head;
  return read_more(file, head) && find_start(head);
}

Result<> read_long_list(const std::string& path, Inventory& inventory) {
  const std::string name = printable(path);
  if (std::error_code unknown; std::filesystem::file_size(path, unknown) > kLongestList)
    return invalid("{}: larger than the limit of 16 GiB for a list of Kubernetes's objects", name);
  std::ifstream file(path, std::ios::binary);
  std::string text;
  read_more(file, text);
  const std::optional<ListStart> start = find_start(text);
  if (!start) return invalid("{}: is not a list of Kubernetes's objects", name);
  const bool is_json = start->format == Format::JSON;
  // Each batch is made a list of its own, with the head of the whole. The last has its tail too.
  const std::string head = text.substr(0, start->offset);
  text.erase(0, start->offset);
  std::size_t lines_before = 0;
  ItemSplitter splitter;
  std::size_t searched = 0;
  do {
    const std::string_view fresh = std::string_view(text).substr(searched);
    const std::size_t found = is_json ? splitter.last_comma_in(fresh) : fresh.rfind("\n- ");
    if (found != std::string_view::npos) {
      const std::string_view batch = std::string_view(text).substr(0, searched + found + (is_json ? 0 : 1));
      Source source{name, fmt::format("{}{}{}", head, batch, is_json ? "]}" : ""), start->format, lines_before};
      if (auto added = add_items(std::move(source), inventory); !added) return added;
      lines_before += std::ranges::count(batch, '\n');
      text.erase(0, searched + found + 1);
    }
    if (text.size() > limits::kYamlBytes) return invalid("{}: an object is larger than the limit of 16 MiB", name);
    searched = text.size();
  } while (read_more(file, text));
  return add_items({name, head + text, start->format, lines_before}, inventory);
}

}  // namespace berth::kubernetes
