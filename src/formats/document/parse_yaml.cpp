#include <libfyaml.h>

#include <cerrno>
#include <map>
#include <memory>

#include "formats/document/parsers.h"
#include "model/limits.h"
#include "model/text.h"

namespace berth {
namespace {

std::string_view text_of(fy_token* token) {
  std::size_t length = 0;
  const char* text = token == nullptr ? nullptr : fy_token_get_text(token, &length);
  return text == nullptr ? std::string_view() : std::string_view(text, length);
}

// Works from events, because libfyaml's own tree takes 90 times the size of the file.
class YamlWalker {
 public:
  explicit YamlWalker(DocumentBuilder& builder) : builder_(builder) {}

  void take(fy_event& event) {
    fy_token* tag_token = fy_event_get_tag_token(&event);
    if (const fy_mark* mark = tag_token == nullptr ? fy_event_start_mark(&event) : fy_token_start_mark(tag_token))
      offset_ = mark->input_pos;
    const std::string_view tag = text_of(tag_token);
    check_tag(tag);
    switch (event.type) {
      case FYET_DOCUMENT_START: return anchors_.clear();
      case FYET_MAPPING_START: return open(Value::Type::Map, event.mapping_start.anchor);
      case FYET_SEQUENCE_START: return open(Value::Type::List, event.sequence_start.anchor);
      case FYET_MAPPING_END:
      case FYET_SEQUENCE_END: return close();
      case FYET_SCALAR: return scalar(event.scalar.value, event.scalar.anchor, tag.ends_with(":str"));
      case FYET_ALIAS: return alias(text_of(event.alias.anchor));
      default: return;
    }
  }

  [[nodiscard]] std::size_t offset() const { return offset_; }

 private:
  /// What to do with a value once it is complete.
  struct Pending {
    std::string anchor;
    bool merges = false;
  };

  /// To YAML, `operator: !=` is an empty value with a tag, which would mean the default operator.
  void check_tag(std::string_view tag) const {
    if (tag.empty() || (tag.starts_with("tag:yaml.org,2002:") && !tag.ends_with(":binary"))) return;
    // Neither this nor an alias is quoted, since it may be a password.
    DocumentBuilder::refuse(offset_, "YAML reads this as a tag; put a value that starts with ! in quotes");
  }

  Pending pending(fy_token* anchor) { return {std::string(text_of(anchor)), std::exchange(after_merge_key_, false)}; }

  void finish(const Pending& todo) {
    if (!todo.anchor.empty()) {
      anchors_[todo.anchor] = builder_.last();
      builder_.last().anchored = true;
    }
    if (todo.merges) builder_.merge_last();
  }

  void open(Value::Type type, fy_token* anchor) {
    builder_.open(type, offset_);
    open_.push_back(pending(anchor));
  }

  void close() {
    builder_.close();
    finish(open_.back());
    open_.pop_back();
  }

  void scalar(fy_token* token, fy_token* anchor, bool tagged_as_text) {
    const std::string_view text = text_of(token);
    const bool plain = !tagged_as_text && (token == nullptr || fy_token_scalar_style(token) == FYSS_PLAIN);
    if (builder_.wants_key()) {
      after_merge_key_ = plain && text == "<<";
      return builder_.key(text, offset_);
    }
    const bool null = plain && (text.empty() || text == "~" || text == "null" || text == "Null" || text == "NULL");
    if (plain) {
      builder_.scalar(text, offset_, null ? Value::Type::Null : Value::Type::Scalar);
    } else {
      builder_.quoted(text, offset_);
    }
    finish(pending(anchor));
  }

  void alias(std::string_view name) {
    const auto found = anchors_.find(std::string(name));
    if (found == anchors_.end())
      DocumentBuilder::refuse(offset_,
                              "no anchor of this name is defined above; put a value that starts with * in quotes");
    if (builder_.wants_key() && found->second.is_scalar()) return builder_.key(found->second.text, offset_);
    builder_.repeat(found->second, offset_);
    finish(pending(nullptr));
  }

  DocumentBuilder& builder_;
  std::size_t offset_ = 0;
  bool after_merge_key_ = false;
  std::vector<Pending> open_;
  std::map<std::string, Value> anchors_;
};

enum class Extent { Whole, Start };

/// With Extent::Start the text is a prefix of the file, so syntax errors are ignored and only the limits are checked.
void walk_yaml(Document& document, Extent extent) {
  fy_diag_cfg quiet{};
  fy_diag_cfg_default(&quiet);
  quiet.fp = nullptr;
  quiet.output_fn = [](fy_diag*, void*, const char*, std::size_t) {};
  const std::unique_ptr<fy_diag, decltype(&fy_diag_destroy)> diag(fy_diag_create(&quiet), fy_diag_destroy);
  fy_diag_set_collect_errors(diag.get(), true);
  const fy_parse_cfg config{
      .flags = static_cast<fy_parse_cfg_flags>(FYPCF_QUIET | FYPCF_JSON_NONE | FYPCF_SLOPPY_FLOW_INDENTATION),
      .diag = diag.get()};
  const std::unique_ptr<fy_parser, decltype(&fy_parser_destroy)> parser(fy_parser_create(&config), fy_parser_destroy);
  fy_parser_set_string(parser.get(), document.source().data(), document.source().size());

  DocumentBuilder builder(document);
  YamlWalker walker(builder);
  errno = 0;
  const auto release = [&](fy_event* event) { fy_parser_event_free(parser.get(), event); };
  while (const std::unique_ptr<fy_event, decltype(release)> event{fy_parser_parse(parser.get()), release})
    walker.take(*event);

  if (extent == Extent::Start) return;

  void* cursor = nullptr;
  if (const fy_diag_error* error = fy_diag_errors_iterate(diag.get(), &cursor)) {
    // A no-break space comes with text pasted from a web page. It is invisible, and the parser fails lines later.
    if (const std::size_t space = document.source().find(":\xc2\xa0"); space != std::string::npos) {
      DocumentBuilder::refuse(space + 1, "not valid YAML: a no-break space follows the colon; type an ordinary space");
    }
    throw DocumentBuilder::Refused{
        .cause = "not valid YAML: " + printable(trim(error->msg)),
        .position = fmt::format("{}:{}:{}", document.name(), document.lines_before() + error->line, error->column)};
  }
  if (!fy_parser_get_stream_error(parser.get())) return;
  DocumentBuilder::refuse(walker.offset(), errno == ENOMEM
                                               ? "there is not enough memory to read this as YAML; save it as JSON"
                                               : "not valid YAML");
}

/// The offset at which brackets nest far beyond the limit, or npos. It is a guess: they may be in a comment or a
/// string.
std::size_t runaway_brackets(std::string_view text) {
  constexpr std::size_t kRunaway = 16 * limits::kDepth;
  std::size_t depth = 0;
  char open_quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (open_quote != 0) {
      if (c == open_quote || c == '\n') open_quote = 0;
    } else if (c == '"' || c == '\'') {
      if (i == 0 || std::string_view(" \n[{,:").find(text[i - 1]) != std::string_view::npos) open_quote = c;
    } else if (c == '[' || c == '{') {
      if (++depth > kRunaway) return i;
    } else if ((c == ']' || c == '}') && depth > 0) {
      --depth;
    }
  }
  return std::string_view::npos;
}

/// The count is a guess, as the signs may be in a comment or a string; but no deployment may hold so long a string.
void check_long_lines(std::string_view text) {
  std::size_t signs = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\n' || c == '\r') signs = 0;
    if (c == '[' || c == '{' || (signs > 0 && (c == ',' || c == ':'))) ++signs;
    if (signs > limits::kYamlSignsInALine)
      DocumentBuilder::refuse_past_limit(i,
                                         "more than the limit of 2,500,000 commas, colons and brackets on one line of "
                                         "YAML; break the line, or save the file as JSON");
  }
}

}  // namespace

// A bracketed collection might turn out to be a key, so libfyaml buffers it to the end of the line, at 500 bytes a
// value. That comes to gigabytes for runaway nesting, a large JSON file and a very long line, so these are dealt with
// before it sees the whole text.
void parse_yaml(Document& document) {
  const std::string& text = document.source();
  if (const std::size_t end = runaway_brackets(text); end != std::string_view::npos) {
    Document start(document.name(), text.substr(0, end));
    walk_yaml(start, Extent::Start);
  }
  const bool bracketed = trim(text).starts_with('[') || trim(text).starts_with('{');
  if (bracketed && text.size() > limits::kMebibyte && is_json(text)) return parse_json(document);
  if (text.size() > limits::kYamlSignsInALine) check_long_lines(text);
  walk_yaml(document, Extent::Whole);
}

}  // namespace berth
