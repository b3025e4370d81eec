#include <algorithm>
#include <utility>

#include "model/text.h"
#include "templates/functions.h"
#include "templates/lexer.h"
#include "templates/syntax.h"

namespace berth::templates {
namespace {

bool has_only_blanks(const Block& block) {
  return std::ranges::all_of(
      block, [](const Statement& each) { return each.kind == Statement::Kind::Text && trim(each.text).empty(); });
}

class Parser {
 public:
  Parser(std::vector<Token> tokens, Allowance& allowance) : tokens_(std::move(tokens)), allowance_(allowance) {}

  Program run() {
    try {
      program_.main.body = block();
      if (peek().kind != Token::Kind::End) fault("{} has no if, range or with before it", quote(peek().text));
    } catch (Fault& error) {
      if (!error.offset) error.offset = peek().offset;
      throw;
    }
    program_.main.slots = scope_.slots;
    return std::move(program_);
  }

 private:
  /// What one definition can see.
  struct Scope {
    std::vector<std::pair<std::string_view, std::size_t>> variables{{"$", 0}};
    std::size_t slots = 1;
    std::size_t loops = 0;
  };

  [[nodiscard]] const Token& peek(std::size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }
  /// Whether a word or a symbol comes next.
  [[nodiscard]] bool at(std::string_view text, std::size_t ahead = 0) const {
    const Token& token = peek(ahead);
    return (token.kind == Token::Kind::Word || token.kind == Token::Kind::Symbol) && token.text == text;
  }
  bool take(std::string_view text) {
    const bool found = at(text);
    if (found) ++next_;
    return found;
  }
  [[noreturn]] void unexpected() const {
    fault("unexpected {}", peek().kind == Token::Kind::Constant ? "constant" : quote(peek().text));
  }
  void close_action() {
    if (peek().kind != Token::Kind::Close) unexpected();
    ++next_;
  }

  /// Reads up to the end of the source, or to the word `end` or `else`.
  Block block() {
    Block statements;
    while (peek().kind != Token::Kind::End) {
      const Token& first = tokens_[next_++];
      if (first.kind == Token::Kind::Text)
        statements.push_back({Statement::Kind::Text, first.offset, first.text});
      else if (at("end") || at("else"))
        break;
      else if (at("define"))
        define();
      else
        statements.push_back(statement());
    }
    return statements;
  }

  void end_block(const Token& keyword) {
    if (peek().kind == Token::Kind::End) fault_at(keyword.offset, "{} has no \"end\"", quote(keyword.text));
    if (!take("end")) unexpected();
    close_action();
  }

  Statement statement() {
    if (at("if")) return control(Statement::Kind::If);
    if (at("with")) return control(Statement::Kind::With);
    if (at("range")) return control(Statement::Kind::Range);
    const Token& first = peek();
    Statement result{.kind = Statement::Kind::Action, .offset = first.offset};
    if (take("break") || take("continue")) {
      if (scope_.loops == 0) fault_at(first.offset, "{} is outside a range", quote(first.text));
      result.kind = first.text == "break" ? Statement::Kind::Break : Statement::Kind::Continue;
    } else if (take("template") || take("block")) {
      result.kind = Statement::Kind::Template;
      result.text = template_name();
      if (first.text == "block" || peek().kind != Token::Kind::Close) result.branches.push_back({pipeline()});
    } else {
      result.branches.push_back({pipeline()});
    }
    close_action();
    if (first.text == "block") definition(first, result.text);
    return result;
  }

  Statement control(Statement::Kind kind) {
    const Level level(depth_);
    const Token& keyword = tokens_[next_++];
    const std::size_t loop = kind == Statement::Kind::Range ? 1 : 0;
    const std::size_t outer_variables = scope_.variables.size();
    Statement result{.kind = kind, .offset = keyword.offset};
    bool has_else = false;
    do {
      Pipeline condition = pipeline(1 + loop);
      close_action();
      const std::size_t variables = scope_.variables.size();
      scope_.loops += loop;
      result.branches.push_back({std::move(condition), block()});
      scope_.loops -= loop;
      scope_.variables.resize(variables);
      has_else = take("else");
    } while (has_else && loop == 0 && take(keyword.text));
    if (has_else) {
      close_action();
      result.otherwise = block();
    }
    end_block(keyword);
    scope_.variables.resize(outer_variables);
    return result;
  }

  std::string_view template_name() {
    if (peek().constant.string() == nullptr) fault("expected the name of a template, in double quotes");
    return *program_.names.emplace_back(tokens_[next_++].constant).string();
  }

  void define() {
    if (depth_ > 0) fault("\"define\" cannot be inside another block");
    const Token& keyword = tokens_[next_++];
    const std::string_view name = template_name();
    close_action();
    definition(keyword, name);
  }

  void definition(const Token& keyword, std::string_view name) {
    const Level level(depth_);
    Scope outer = std::exchange(scope_, Scope());
    Block body = block();
    end_block(keyword);
    Definition& stored = program_.named[std::string(name)];
    if (has_only_blanks(stored.body))
      stored = {std::move(body), scope_.slots};
    else if (!has_only_blanks(body))
      fault_at(keyword.offset, "the template {} is defined twice", quote(name));
    scope_ = std::move(outer);
  }

  std::size_t slot_of(const Token& variable) {
    for (std::size_t i = scope_.variables.size(); i-- > 0;) {
      allowance_.take_reading(variable.text);
      if (scope_.variables[i].first == variable.text) return scope_.variables[i].second;
    }
    fault_at(variable.offset, "the variable {} is not defined", quote(variable.text));
  }

  Pipeline pipeline(std::size_t most_variables = 1) {
    Pipeline result;
    std::vector<const Token*> variables;
    if (peek().kind == Token::Kind::Variable && (at(":=", 1) || at("=", 1) || at(",", 1))) {
      do {
        if (peek().kind != Token::Kind::Variable) unexpected();
        if (variables.size() == most_variables) fault("too many variables: a range takes two, and others one");
        variables.push_back(&tokens_[next_++]);
      } while (take(","));
      if (!at(":=") && !at("=")) unexpected();
    }
    const bool declares = !variables.empty() && tokens_[next_++].text == ":=";
    do {
      result.commands.push_back(command(!result.commands.empty()));
    } while (take("|") && peek().kind != Token::Kind::Close && !at(")"));
    for (const Token* variable : variables) {
      if (declares) scope_.variables.emplace_back(variable->text, scope_.slots++);
      result.slots.push_back(slot_of(*variable));
    }
    return result;
  }

  Command command(bool piped) {
    Command terms;
    while (peek().kind != Token::Kind::Close && !at("|") && !at(")")) {
      if (!terms.empty() && !peek().follows_space) unexpected();
      terms.push_back(term());
    }
    if (terms.empty()) fault("expected a value");
    const Term& head = terms.front();
    if (piped && head.fields.empty() && (head.kind == Term::Kind::Constant || head.kind == Term::Kind::Dot))
      fault_at(head.offset, "expected a function after \"|\"");
    return terms;
  }

  Term term() {
    allowance_.take_bytes(sizeof(Term));
    const Token& token = peek();
    Term result{.offset = token.offset, .constant = token.constant};
    if (token.kind == Token::Kind::Dot || token.kind == Token::Kind::Field) {
      result.kind = Term::Kind::Dot;
      if (token.kind == Token::Kind::Field) result.fields.push_back(token.text.substr(1));
    } else if (token.kind == Token::Kind::Variable) {
      result.kind = Term::Kind::Variable;
      result.slot = slot_of(token);
    } else if (take("(")) {
      const Level level(depth_);
      result.kind = Term::Kind::Parentheses;
      result.inner = std::make_shared<const Pipeline>(pipeline());
      if (!at(")")) fault_at(token.offset, "\"(\" has no closing \")\"");
    } else if (at("true") || at("false")) {
      result.constant = Value(at("true"));
    } else if (token.kind == Token::Kind::Word && !at("nil")) {
      result.kind = Term::Kind::Call;
      result.function = &function_named(token.text);
    } else if (token.kind != Token::Kind::Constant && !at("nil")) {
      unexpected();
    }
    for (++next_; peek().kind == Token::Kind::Field && !peek().follows_space; ++next_) {
      if (result.kind == Term::Kind::Constant || token.kind == Token::Kind::Dot) unexpected();
      result.fields.push_back(peek().text.substr(1));
    }
    return result;
  }

  std::vector<Token> tokens_;
  Allowance& allowance_;
  std::size_t next_ = 0;
  std::size_t depth_ = 0;
  Scope scope_;
  Program program_;
};

}  // namespace

Program parse(std::string_view source, const Delimiters& delimiters, Allowance& allowance) {
  return Parser(tokenize(source, delimiters, allowance), allowance).run();
}

}  // namespace berth::templates
