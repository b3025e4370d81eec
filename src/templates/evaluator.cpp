#include "templates/evaluator.h"

#include <optional>

#include "model/text.h"
#include "templates/print.h"

namespace berth::templates {
namespace {

constexpr const char* kTooDeepInAll = "blocks, parentheses and calls together nest deeper than the limit of 256";
/// Throwing and catching takes about as long as this many steps.
constexpr std::size_t kStepsOfAnIgnoredError = 100;

class Evaluator {
 public:
  Evaluator(const Program& program, Runtime& runtime)
      : program_(program), runtime_(runtime), allowance_(runtime.allowance) {}

  std::string run_main() {
    runtime_.execute = [this](std::string_view name, const Value& dot) {
      const auto found = program_.named.find(name);
      if (found == program_.named.end()) fault("executeTemplate: no template has that name");
      std::string text;
      run_definition(found->second, dot, text, false);
      return text;
    };
    std::string text;
    Frame frame{List(program_.main.slots), text, true};
    run_block(program_.main.body, Value(), frame);
    return text;
  }

 private:
  enum class Flow { Next, Break, Continue };

  /// One run of one definition.
  struct Frame {
    List variables;
    std::string& text;
    /// False where the text becomes a value, as in `executeTemplate`.
    bool is_output;
  };

  void write(Frame& frame, std::string_view text) {
    if (!frame.is_output)
      allowance_.take_bytes(text.size());
    else if (frame.text.size() + text.size() > kMostOutput)
      past_limit("makes more than the limit of 4 MiB of output");
    frame.text += text;
  }

  void run_definition(const Definition& definition, const Value& dot, std::string& text, bool is_output) {
    const Level level(calls_, kMostDepth, "templates call each other deeper than the limit of 64");
    allowance_.take_steps(definition.slots);
    Frame frame{List(definition.slots), text, is_output};
    frame.variables[0] = dot;
    run_block(definition.body, dot, frame);
  }

  Flow run_block(const Block& block, const Value& dot, Frame& frame) {
    const Level level(depth_, kMostTotalDepth, kTooDeepInAll);
    for (const Statement& statement : block) {
      try {
        if (const Flow flow = run_statement(statement, dot, frame); flow != Flow::Next) return flow;
      } catch (Fault& error) {
        if (!error.offset) error.offset = statement.offset;
        if (!may_ignore(error)) throw;
      }
    }
    return Flow::Next;
  }

  /// Once an input is lacking, the rendering goes on only to learn which others it needs.
  bool may_ignore(const Fault& error) {
    if (error.past_limit || runtime_.rendering.waits_for.empty()) return false;
    allowance_.take_steps(kStepsOfAnIgnoredError);
    return true;
  }

  Flow run_statement(const Statement& statement, const Value& dot, Frame& frame) {
    allowance_.take_steps(1);
    switch (statement.kind) {
      case Statement::Kind::Text: write(frame, statement.text); break;
      case Statement::Kind::Action: run_action(statement.branches.front().pipeline, dot, frame); break;
      case Statement::Kind::Template: run_template(statement, dot, frame); break;
      case Statement::Kind::Break: return Flow::Break;
      case Statement::Kind::Continue: return Flow::Continue;
      case Statement::Kind::Range: return run_range(statement, dot, frame);
      case Statement::Kind::If:
      case Statement::Kind::With:
        for (const Branch& branch : statement.branches) {
          const Value value = pipeline_value(branch.pipeline, dot, frame);
          if (value.is_true())
            return run_block(branch.body, statement.kind == Statement::Kind::With ? value : dot, frame);
        }
        return run_block(statement.otherwise, dot, frame);
    }
    return Flow::Next;
  }

  void run_action(const Pipeline& pipeline, const Value& dot, Frame& frame) {
    const Value value = pipeline_value(pipeline, dot, frame);
    if (!pipeline.slots.empty()) return;
    if (value.text())
      write(frame, *value.text());
    else
      write(frame, value.is_nil() ? "<no value>" : printed(allowance_, value));
  }

  void run_template(const Statement& statement, const Value& dot, Frame& frame) {
    allowance_.take_reading(statement.text);
    const auto found = program_.named.find(statement.text);
    if (found == program_.named.end()) fault("the template {} is not defined", quote(statement.text));
    const Value value =
        statement.branches.empty() ? Value() : pipeline_value(statement.branches[0].pipeline, dot, frame);
    run_definition(found->second, value, frame.text, frame.is_output);
  }

  Flow run_range(const Statement& statement, const Value& dot, Frame& frame) {
    const Branch& loop = statement.branches.front();
    const std::vector<std::size_t>& slots = loop.pipeline.slots;
    const Value all = pipeline_value(loop.pipeline, dot, frame);
    std::int64_t rounds = 0;
    // Says whether to go on.
    const auto visit = [&](const Value& key, const Value& element) {
      allowance_.take_steps(1);
      ++rounds;
      const Value inner = element.secret_if(all.is_secret());
      if (slots.size() == 2) frame.variables[slots.front()] = key.secret_if(all.is_secret());
      if (!slots.empty()) frame.variables[slots.back()] = inner;
      return run_block(loop.body, inner, frame) != Flow::Break;
    };
    if (all.list()) {
      for (const Value& element : *all.list())
        if (!visit(Value(rounds), element)) break;
    } else if (all.map()) {
      for (const auto& [key, element] : *all.map())
        if (!visit(make_text(allowance_, key), element)) break;
    } else if (all.integer()) {
      if (slots.size() == 2) fault("a range over an integer takes one variable");
      while (rounds < *all.integer())
        if (!visit(Value(), Value(rounds))) break;
    } else if (!all.is_nil()) {
      fault("cannot range over {}", all.type());
    }
    return rounds == 0 ? run_block(statement.otherwise, dot, frame) : Flow::Next;
  }

  Value pipeline_value(const Pipeline& pipeline, const Value& dot, Frame& frame) {
    const Level level(depth_, kMostTotalDepth, kTooDeepInAll);
    std::optional<Value> value;
    for (const Command& command : pipeline.commands) {
      try {
        value = term_value(command.front(), {std::span(command).subspan(1), value ? &*value : nullptr}, dot, frame);
      } catch (Fault& error) {
        if (!error.offset) error.offset = command.front().offset;
        if (!may_ignore(error)) throw;
        value = Value();
      }
    }
    for (const std::size_t slot : pipeline.slots) frame.variables[slot] = *value;
    return *value;
  }

  /// Not yet evaluated. The result of the previous command, if there is one, comes last.
  struct Arguments {
    std::span<const Term> terms;
    const Value* piped = nullptr;

    [[nodiscard]] bool empty() const { return terms.empty() && piped == nullptr; }
  };

  /// The arguments go to the term's last field, or to the term itself if it has none.
  Value term_value(const Term& term, const Arguments& arguments, const Value& dot, Frame& frame) {
    allowance_.take_steps(1);
    if (term.fields.empty() && term.kind != Term::Kind::Call && !arguments.empty())
      fault_at(term.offset, "only a function or method takes arguments");
    Value value;
    switch (term.kind) {
      case Term::Kind::Constant: value = term.constant; break;
      case Term::Kind::Dot: value = dot; break;
      case Term::Kind::Variable: value = frame.variables[term.slot]; break;
      case Term::Kind::Parentheses: value = pipeline_value(*term.inner, dot, frame); break;
      case Term::Kind::Call:
        value = call(*term.function, {}, term.fields.empty() ? arguments : Arguments(), dot, frame);
        break;
    }
    // As in Go, nil has every field, but a key that a map lacks has none.
    if (value.is_nil()) return value;
    for (const std::string_view& name : term.fields) {
      allowance_.take_reading(name);
      const Arguments own = &name == &term.fields.back() ? arguments : Arguments();
      if (const Function* method = find_method(value, name)) {
        value = call(*method, {value}, own, dot, frame);
        continue;
      }
      value = field_value(value, name, term.offset).secret_if(value.is_secret());
      if (!own.empty()) fault_at(term.offset, "the field {} takes no arguments", quote(name));
    }
    return value;
  }

  static Value field_value(const Value& receiver, std::string_view name, std::size_t offset) {
    const Object* object = receiver.object();
    if (object == nullptr) fault_at(offset, "{} has no field {}", receiver.type(), quote(name));
    if (const auto found = object->entries.find(name); found != object->entries.end()) return found->second;
    if (receiver.map()) return object->absent;
    fault_at(offset, "the record has no field {}{}", quote(name), suggestion(name.substr(0, 64), object->order));
  }

  /// `values` holds the receiver of a method, and is empty for a function.
  Value call(const Function& function, List values, const Arguments& arguments, const Value& dot, Frame& frame) {
    const bool is_method = !values.empty();
    const bool stops_early = function.name == "and" || function.name == "or";
    for (const Term& term : arguments.terms) {
      values.push_back(term_value(term, {}, dot, frame));
      if (stops_early && values.back().is_true() == (function.name == "or")) return values.back();
    }
    if (arguments.piped) values.push_back(*arguments.piped);
    return templates::invoke(function, values, runtime_, is_method);
  }

  const Program& program_;
  Runtime& runtime_;
  Allowance& allowance_;
  std::size_t depth_ = 0;
  std::size_t calls_ = 0;
};

}  // namespace

std::string evaluate(const Program& program, Runtime& runtime) { return Evaluator(program, runtime).run_main(); }

}  // namespace berth::templates
