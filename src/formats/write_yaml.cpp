#include <libfyaml.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "formats/write.h"
#include "model/text.h"

namespace berth {
namespace {

/// Whether every YAML reader takes the text for that same text when it has no quotes.
bool is_plain(const std::string& text) {
  constexpr auto kWords = names("true", "false", "yes", "no", "on", "off", "null", "y", "n");
  const auto harmless = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.' || c == '/';
  };
  if (text.empty() || !std::ranges::all_of(text, harmless) || std::ranges::count(kWords, lower(text)) > 0) return false;
  if (std::isalpha(static_cast<unsigned char>(text.front())) != 0 || text.front() == '/') return true;
  return std::isdigit(static_cast<unsigned char>(text.front())) != 0 &&
         std::string_view("kmgts").find(text.back()) != std::string_view::npos;
}

class YamlWriter {
 public:
  YamlWriter() {
    const fy_emitter_cfg config{static_cast<fy_emitter_cfg_flags>(FYECF_MODE_BLOCK | FYECF_WIDTH_INF), append, &text_,
                                nullptr};
    emitter_.reset(fy_emitter_create(&config));
  }

  std::string write(const Json& value) {
    emit(FYET_STREAM_START);
    emit(FYET_DOCUMENT_START, 1, nullptr, nullptr);
    node(value);
    emit(FYET_DOCUMENT_END, 1);
    emit(FYET_STREAM_END);
    return text_;
  }

 private:
  static int append(fy_emitter* /*emitter*/, fy_emitter_write_type /*type*/, const char* text, int size, void* out) {
    static_cast<std::string*>(out)->append(text, size);
    return size;
  }

  template <class... Args>
  void emit(fy_event_type type, Args... args) {
    fy_emit_event(emitter_.get(), fy_emit_event_create(emitter_.get(), type, args...));
  }

  void scalar(const std::string& text, bool plain) {
    emit(FYET_SCALAR, plain ? FYSS_PLAIN : FYSS_DOUBLE_QUOTED, text.data(), text.size(), nullptr, nullptr);
  }

  void node(const Json& value) {
    if (value.is_string()) return scalar(value.get<std::string>(), is_plain(value.get<std::string>()));
    if (!value.is_structured()) return scalar(dump(value), true);
    emit(value.is_object() ? FYET_MAPPING_START : FYET_SEQUENCE_START, value.empty() ? FYNS_FLOW : FYNS_BLOCK, nullptr,
         nullptr);
    for (const auto& member : value.items()) {
      if (value.is_object()) scalar(member.key(), is_plain(member.key()));
      node(member.value());
    }
    emit(value.is_object() ? FYET_MAPPING_END : FYET_SEQUENCE_END);
  }

  std::string text_;
  std::unique_ptr<fy_emitter, decltype(&fy_emitter_destroy)> emitter_{nullptr, fy_emitter_destroy};
};

}  // namespace

std::string to_yaml(const Json& value) { return YamlWriter().write(value); }

}  // namespace berth
