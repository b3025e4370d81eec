#include "formats/hcl/evaluator.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <memory>

#include "model/text.h"

namespace berth::hcl {
namespace {

/// How deep expressions, and the locals that they refer to, may nest. It keeps the stack from overflowing.
constexpr std::size_t kDeepestEvaluation = 600;

Datum arithmetic(std::string_view symbol, Datum::Number left, Datum::Number right) {
  if (symbol == "+") return Datum::number(left + right);
  if (symbol == "-") return Datum::number(left - right);
  if (symbol == "*") return Datum::number(left * right);
  if (symbol == "/" || symbol == "%") {
    if (right == 0) fault(0, "division by zero");
    return Datum::number(symbol == "/" ? left / right : std::fmod(left, right));
  }
  if (left == right) return Datum::boolean(symbol.ends_with('='));
  return Datum::boolean((left < right) == symbol.starts_with('<'));
}

Datum left_for_run_time(std::string_view reference) { return fmt::format("${{{}}}", trim(reference)); }

}  // namespace

Evaluator Evaluator::without_references(Context& context, std::string_view subject) {
  return {context, [subject](std::string_view space, const std::string& /*name*/) -> Datum {
            fault(0, "{} cannot refer to {}", subject, space);
          }};
}

Datum Evaluator::evaluate(const Expression& expression) {
  context_.allowance.take_steps(1, expression.offset);
  const auto leave = [](std::size_t* depth) { --*depth; };
  const std::unique_ptr<std::size_t, decltype(leave)> deeper(&++depth_, leave);
  if (depth_ > kDeepestEvaluation)
    throw Fault{expression.offset, "expressions and locals call on each other deeper than the limit of 600", true};
  // A fault takes its offset from the context, since catching and rethrowing it at every level would be slow.
  const std::uint32_t outer = std::exchange(context_.current_offset, expression.offset);
  Datum value = compute(expression);
  context_.current_offset = outer;
  return value;
}

Datum Evaluator::evaluate_in_file_scope(const Expression& expression) {
  auto hidden = std::exchange(bindings_, {});
  const auto restore = [&](Evaluator* self) { self->bindings_ = std::move(hidden); };
  const std::unique_ptr<Evaluator, decltype(restore)> guard(this, restore);
  return evaluate(expression);
}

Datum Evaluator::compute(const Expression& expression) {
  using Kind = Expression::Kind;
  const std::vector<Expression>& parts = expression.parts;
  context_.allowance.take_bytes(expression.text.size());
  switch (expression.kind) {
    case Kind::Number: return Datum::number(std::strtold(expression.text.c_str(), nullptr));
    case Kind::Text: return expression.text;
    case Kind::Template: {
      std::string text;
      for (const Expression& part : parts) append(text, evaluate(part));
      return text;
    }
    case Kind::Name: return name(expression);
    case Kind::List: {
      Datum::List items;
      items.reserve(parts.size());
      for (const Expression& part : parts) items.push_back(evaluate(part));
      return items;
    }
    case Kind::Map: return map(expression);
    case Kind::Call: return call(expression);
    case Kind::Unary:
      return expression.text == "!" ? Datum::boolean(!evaluate(parts[0]).as_bool())
                                    : Datum::number(-evaluate(parts[0]).as_number());
    case Kind::Chain: return chain(expression);
    case Kind::Conditional: return evaluate(parts[evaluate(parts[0]).as_bool() ? 1 : 2]);
    case Kind::Path: return path(expression);
    case Kind::Spread: return evaluate(parts[0]);
    default: return loop(expression);
  }
}

void Evaluator::append(std::string& text, const Datum& value) {
  const std::string piece = value.text();
  context_.allowance.take_bytes(piece.size());
  text += piece;
}

const Datum* Evaluator::bound(std::string_view name) const {
  const auto innermost =
      std::find_if(bindings_.rbegin(), bindings_.rend(), [&](const auto& binding) { return binding.first == name; });
  return innermost == bindings_.rend() ? nullptr : &innermost->second;
}

Datum Evaluator::name(const Expression& expression) {
  const std::string& word = expression.text;
  if (word == "true" || word == "false") return Datum::boolean(word == "true");
  if (word == "null") return {};
  if (const Datum* value = bound(word)) return *value;
  if (word == "var" || word == "local") fault(0, "name one, as in {}.NAME", word);
  return left_for_run_time(word);
}

Datum Evaluator::map(const Expression& expression) {
  Datum::Map members;
  for (std::size_t i = 0; i < expression.parts.size(); i += 2) {
    const Expression& key = expression.parts[i];
    std::string text;
    append(text, evaluate(key));
    const Datum value = evaluate(expression.parts[i + 1]).at(context_.in_job_file ? key.offset : 0);
    if (!members.emplace(text, value).second) fault(key.offset, "the key {} is given twice", quote(text));
  }
  return members;
}

Datum Evaluator::try_or_can(const Expression& expression) {
  const bool is_can = expression.text == "can";
  for (const Expression& choice : expression.parts) {
    try {
      const Datum value = evaluate(choice);
      return is_can ? Datum::boolean(true) : value;
    } catch (const Fault& caught) {
      if (caught.past_limit) throw;
      context_.allowance.take_steps(kStepsOfAFault);
    }
  }
  if (!is_can) fault(expression.offset, "try: none of its arguments has a value");
  return Datum::boolean(false);
}

Datum Evaluator::call(const Expression& expression) {
  if (expression.text == "try" || expression.text == "can") return try_or_can(expression);
  if (expression.text == "convert" && expression.parts.size() == 2) {
    const Datum value = evaluate(expression.parts[0]);
    context_.charge(value);
    return convert(value, expression.parts[1]);
  }
  Datum::List arguments;
  for (const Expression& part : expression.parts) {
    const Datum value = evaluate(part);
    if (part.kind != Expression::Kind::Spread) {
      arguments.push_back(value);
      continue;
    }
    context_.allowance.take_steps(value.items().size());
    arguments.insert(arguments.end(), value.items().begin(), value.items().end());
  }
  return call_function(expression.text, arguments, context_);
}

Datum Evaluator::chain(const Expression& expression) {
  Datum value = evaluate(expression.parts[0]);
  for (const Expression& step : std::span(expression.parts).subspan(1)) {
    const std::string& symbol = step.text;
    if (symbol == "&&" || symbol == "||") {
      value = Datum::boolean(value.as_bool() == (symbol == "||") ? value.as_bool() : evaluate(step.parts[0]).as_bool());
      continue;
    }
    const Datum right = evaluate(step.parts[0]);
    if (symbol == "==" || symbol == "!=") {
      context_.charge(right);
      value = Datum::boolean((value == right) == (symbol == "=="));
    } else {
      value = arithmetic(symbol, value.as_number(), right.as_number());
    }
  }
  return value;
}

Datum Evaluator::path(const Expression& expression) {
  const Expression& root = expression.parts[0];
  const auto steps = std::span(expression.parts).subspan(1);
  if (root.kind != Expression::Kind::Name || bound(root.text) != nullptr) return follow(evaluate(root), steps);
  if (root.text == "path" && steps.size() == 1) return ".";
  if (root.text != "var" && root.text != "local") return left_for_run_time(expression.text);
  if (steps[0].kind == Expression::Kind::Splat) return name(root);
  const std::string key =
      steps[0].kind == Expression::Kind::Member ? steps[0].text : evaluate(steps[0].parts[0]).text();
  return follow(lookup_(root.text, key), steps.subspan(1));
}

Datum Evaluator::follow(Datum value, std::span<const Expression> steps) {
  while (!steps.empty()) {
    const Expression& step = steps.front();
    steps = steps.subspan(1);
    context_.allowance.take_steps(1);
    if (step.kind != Expression::Kind::Splat) {
      const Datum key = step.kind == Expression::Kind::Member ? Datum(step.text) : evaluate(step.parts[0]);
      context_.charge(key);
      value = entry_of(value, key);
      continue;
    }
    // `[*]` applies all the following steps to each item, and `.*` only the member accesses.
    const auto carried = [&](const Expression& next) {
      return step.text == "[" || next.kind == Expression::Kind::Member;
    };
    const auto inner = steps.first(std::ranges::find_if_not(steps, carried) - steps.begin());
    if (std::ranges::count(inner, Expression::Kind::Splat, &Expression::kind) > std::ptrdiff_t{limits::kDepth})
      too_deep(step.offset);
    steps = steps.subspan(inner.size());
    if (!value.is_list()) value = value ? Datum::List{value} : Datum::List{};
    Datum::List items;
    each(value, [&](const Datum& /*key*/, const Datum& item) { items.push_back(follow(item, inner)); });
    value = std::move(items);
  }
  return value;
}

void Evaluator::each(const Datum& collection, const Visit& visit) {
  if (collection.is_map()) {
    context_.allowance.take_steps(collection.members().size());
    for (const auto& [key, member] : collection.members()) {
      context_.allowance.take_bytes(key.size());
      visit(key, member);
    }
    return;
  }
  context_.allowance.take_steps(collection.items().size());
  Datum::Number index = 0;
  for (const Datum& item : collection.items())
    visit(collection.type() == Datum::Type::Set ? item : Datum::number(index++), item);
}

Datum Evaluator::loop(const Expression& expression) {
  const std::vector<Expression>& parts = expression.parts;
  const bool grouped = parts[4].kind == Expression::Kind::Spread;
  Datum::List items;
  std::string text;
  std::map<std::string, Datum::List> groups;
  each(evaluate(parts[2]), [&](const Datum& key, const Datum& item) {
    const Binding key_name(*this, parts[0].text, key);
    const Binding item_name(*this, parts[1].text, item);
    if (!evaluate(parts[3]).as_bool()) return;
    const Datum value = evaluate(parts[4]);
    if (expression.kind == Expression::Kind::ForList) return items.push_back(value);
    if (expression.kind == Expression::Kind::ForText) return append(text, value);
    text.clear();
    append(text, evaluate(parts[5]));
    Datum::List& group = groups[text];
    if (!grouped && !group.empty())
      fault(0, "the key {} comes twice; write ... after the value to gather them", quote(text));
    group.push_back(value);
  });
  if (expression.kind == Expression::Kind::ForList) return items;
  if (expression.kind == Expression::Kind::ForText) return text;
  Datum::Map members;
  for (auto& [key, group] : groups) members.emplace(key, grouped ? Datum(std::move(group)) : group.front());
  return members;
}

}  // namespace berth::hcl
