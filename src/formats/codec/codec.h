#pragma once

#include <string>
#include <string_view>

#include "model/event.h"
#include "model/protocol.h"
#include "model/records.h"
#include "model/result.h"

// The form in which records are stored and in which a server and its agents talk: JSON, with the names of the members
// as keys. A member that is zero or empty is left out, and an unknown key is ignored, so members may be added.
// Renaming one changes the format. It is independent of the tables in `formats/spec/`, so that the keys that users
// write can change without a migration.
namespace berth {

/// Entries of a log that are stored together.
template <class Entry>
struct Row {
  std::vector<Entry> row;
};

/// These link only for a type that is named in a BERTH_CODEC. Decoding fails on text that is not JSON, or that gives a
/// member a value of the wrong type.
template <class Record>
void encode_onto(std::string& text, const Record& record);
template <class Record>
[[nodiscard]] Result<> decode_into(Record& record, std::string_view text);

template <class Record>
[[nodiscard]] std::string encode(const Record& record) {
  std::string text;
  encode_onto(text, record);
  return text;
}

template <class Record>
[[nodiscard]] Result<Record> decode(std::string_view text) {
  Record record;
  return decode_into(record, text).map([&] { return std::move(record); });
}

}  // namespace berth
