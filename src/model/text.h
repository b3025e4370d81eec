#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace berth {

[[nodiscard]] std::string_view trim(std::string_view text);
[[nodiscard]] std::string lower(std::string_view text);
[[nodiscard]] std::string upper(std::string_view text);
/// The trimmed pieces, empty ones left out.
[[nodiscard]] std::vector<std::string> split(std::string_view text, char separator);
[[nodiscard]] std::string join(std::span<const std::string> pieces, std::string_view separator);

[[nodiscard]] std::string to_utf8(char32_t letter);
/// What is not UTF-8 is left out.
[[nodiscard]] std::u32string from_utf8(std::string_view text);

/// The whole text as a finite number.
[[nodiscard]] std::optional<double> to_number(std::string_view text);
[[nodiscard]] std::optional<std::int64_t> to_integer(std::string_view text);

/// With control characters spelled out, so that a terminal shows them and does not obey them. That takes in the
/// invisible ones that hide or reorder text, such as U+202E.
[[nodiscard]] std::string printable(std::string_view text);
/// The same for JSON, which keeps its meaning and its lines.
[[nodiscard]] std::string printable_json(std::string_view json);
/// Whether it holds one of the control characters up to U+009F, which no name may.
[[nodiscard]] bool has_control_character(std::string_view text);
/// Printable, in double quotes, and cut short where it is long: for what a user wrote, inside a message.
[[nodiscard]] std::string quote(std::string_view text);
[[nodiscard]] std::string percent(double share);
/// "1 node", "2 nodes".
[[nodiscard]] std::string counted(std::int64_t count, std::string_view noun);

/// How many letters must be added, removed, changed or swapped to turn one word into the other.
[[nodiscard]] std::size_t edit_distance(std::string_view from, std::string_view to);
[[nodiscard]] std::string_view nearest(std::string_view word, std::span<const std::string_view> known);
/// The nearest, if the word is likely a slip for it or a short form of it; else empty.
[[nodiscard]] std::string_view close_match(std::string_view word, std::span<const std::string_view> known);
/// The end of a message: `; did you mean "x"?`, or `otherwise` where nothing is close.
[[nodiscard]] std::string suggestion(std::string_view word, std::span<const std::string_view> known,
                                     std::string_view otherwise = {});

}  // namespace berth
