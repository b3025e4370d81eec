#include <gtest/gtest.h>

#include <random>

#include "formats/document/source.h"
#include "formats/hcl/evaluator.h"
#include "fuzz/targets.h"
#include "model/text.h"

namespace berth::hcl {
namespace {

/// Makes a value, and writes it in one of the ways that HCL allows.
class Writer {
 public:
  explicit Writer(unsigned seed) : random_(seed) {}

  Datum value(int depth) {
    switch (below(depth > 0 ? 6 : 4)) {
      case 0: return below(3) == 0 ? Datum() : Datum::boolean(below(2) == 0);
      case 1: return Datum::number((static_cast<Datum::Number>(below(2'000'000)) - 1'000'000) / (1U << below(4)));
      case 2:
      case 3: return text();
      case 4: {
        Datum::List items(below(4));
        for (Datum& item : items) item = value(depth - 1);
        return items;
      }
      default: {
        Datum::Map members;
        for (std::size_t left = below(4); left > 0; --left) members[text()] = value(depth - 1);
        return members;
      }
    }
  }

  std::string write(const Datum& datum) {
    if (datum.type() == Datum::Type::Text) return in_quotes(datum.text());
    if (!datum.is_list() && !datum.is_map())
      return fmt::format(fmt::runtime(pick({"{}", "({})", "\"${{{}}}\""})), datum.to_json());
    std::string out = pick({"", " ", "\n", "/* ] */", " # }\n", "\r\n"});
    if (datum.is_list()) {
      for (const Datum& item : datum.items()) out += write(item) + pick({",", ", ", ",\n"});
      return '[' + out + ']';
    }
    for (const auto& [key, member] : datum.members())
      out += fmt::format("{}{}{}{}", in_quotes(key), pick({"=", " = ", ": "}), write(member),
                         pick({",", "\n", " // ,\n"}));
    return '{' + out + '}';
  }

  std::string mutated(std::string source) {
    const std::size_t at = below(source.size());
    if (below(2) == 0) return source.erase(at, below(12));
    return source.insert(at, below(2) == 0 ? text() : source.substr(below(source.size()), below(40)));
  }

 private:
  std::size_t below(std::size_t bound) { return random_() % bound; }
  std::string pick(std::initializer_list<const char*> choices) { return std::data(choices)[below(choices.size())]; }

  std::string text() {
    std::string made;
    for (std::size_t left = below(6); left > 0; --left)
      made += pick({"a", " ", "\"", "\\", "\n", "$", "%", "{", "}", "${", "%{", "é", "😀", "#", "~", "0", "<<"});
    return made;
  }

  std::string in_quotes(const std::string& plain) {
    std::string out = "\"";
    for (const char32_t letter : from_utf8(plain)) {
      const bool special = letter == '"' || letter == '\\' || letter == '\n';
      if (special || below(8) == 0) {
        out += fmt::format("\\U{:08x}", static_cast<std::uint32_t>(letter));
        continue;
      }
      if (letter == '{' && (out.ends_with('$') || out.ends_with('%'))) out += out.back();
      out += to_utf8(letter);
    }
    return out + '"';
  }

  std::mt19937 random_;
};

TEST(Hcl, AnyValueReadsBackHoweverItIsWritten) {
  for (unsigned seed = 0; seed < 3000; ++seed) {
    Writer writer(seed);
    const Datum value = writer.value(3);
    const std::string source = writer.write(value);
    Context context;
    const Datum read = Evaluator(context, nullptr).evaluate(parse_expression(source, context.allowance));
    ASSERT_EQ(read.to_json(), value.to_json()) << "seed " << seed << ": " << source;
  }
}

TEST(Hcl, ADamagedJobIsRefusedOrConvertsAndReadsBack) {
  const std::string whole = Source::read(BERTH_SCENARIO_DIR "/../jobs/everything.nomad").value().text;
  int accepted = 0;
  for (unsigned seed = 0; seed < 1500; ++seed) {
    ASSERT_NO_THROW(accepted += fuzz::hcl(Writer(seed).mutated(whole)) ? 1 : 0) << "seed " << seed;
  }
  EXPECT_GT(accepted, 100);
  EXPECT_LT(accepted, 1400);
}

}  // namespace
}  // namespace berth::hcl
