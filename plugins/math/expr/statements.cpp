// The grammar of statements. A variable names its latest value, and an `if` becomes a selection.
#include <map>

#include "math/expr/parser.hpp"

namespace heddle::math {
namespace {

// Each `if` and each name looks through them all.
constexpr size_t max_variables = 2000;

// For "+=" or "++", "+". Empty for anything else.
std::string_view compound_operator(std::string_view symbol) {
  if (symbol == "++" || symbol == "--") return symbol.substr(1);
  if (symbol.size() < 2 || symbol.back() != '=' || binary_operator(symbol).precedence > 0)
    return {};
  return symbol.substr(0, symbol.size() - 1);
}

}  // namespace

Program compile(std::string_view code, std::span<const ExprInput> inputs,
                std::span<const std::string> outputs) {
  return Parser(code, inputs, outputs).parse();
}

Program Parser::parse() {
  if (peek().kind == TokenKind::End) expected("an expression or statements");
  while (peek().kind != TokenKind::End) statement();
  located(peek(), [&] { set_outputs(); });
  return std::move(program_);
}

void Parser::statement() {
  const Token& first = peek();
  if (accept(";")) return;
  if (first.text == "{") return scoped_statement();
  if (first.text == "if") return located(first, [&] { conditional(); });
  if (first.text == "else") throw CodeError(first, R"(this "else" has no "if")");
  if ((first.text == "for" || first.text == "while" || first.text == "do") &&
      !names_a_value(first.text)) {
    throw CodeError(
        first, "there are no loops in math.expr: use flow.repeat or flow.while, or a kernel file");
  }
  located(first, [&] {
    at_declaration() ? declaration() : at_assignment() ? assignment() : result();
  });
}

void Parser::scoped_statement() {
  const Nested nested(*this);
  ++scope_;
  if (accept("{")) {
    while (!accept("}")) {
      if (peek().kind == TokenKind::End) expected(R"("}")");
      statement();
    }
  } else {
    statement();
  }
  std::erase_if(variables_, [&](const Variable& each) { return each.scope == scope_; });
  --scope_;
}

void Parser::conditional() {
  take();
  expect("(");
  const Token& start = peek();
  const Ref condition = expression();
  if (program_[condition].type.is_vector()) {
    throw CodeError(start, R"("if" needs one condition, not )" + program_.type_name(condition) +
                               ": use any() or all(), or choose lane by lane with ?:");
  }
  expect(")");
  const size_t older = variables_.size();
  std::vector<Variable> other = variables_;
  scoped_statement();
  variables_.swap(other);
  if (accept("else")) scoped_statement();
  merge_branches(condition, other, older);
}

// `variables_` holds what the other branch left. Both start with the `older` ones.
void Parser::merge_branches(Ref condition, const std::vector<Variable>& taken, size_t older) {
  const auto untouched = [&](std::string_view name) -> std::optional<Ref> {
    const auto input = find_input(name);
    return input ? std::optional(program_.input(*input, inputs_[*input].type)) : std::nullopt;
  };
  const auto choose = [&](std::optional<Ref> yes, std::optional<Ref> no) -> std::optional<Ref> {
    if (!yes || !no) return std::nullopt;
    return yes == no ? *yes : program_.call("where", {condition, *yes, *no});
  };
  for (size_t i = 0; i < older; ++i) {
    variables_[i].value = choose(taken[i].value, variables_[i].value);
  }
  // The rest were first assigned inside a branch.
  std::map<std::string_view, std::optional<Ref>> only_taken;
  for (const Variable& each : std::span(taken).subspan(older)) only_taken[each.name] = each.value;
  for (Variable& each : std::span(variables_).subspan(older)) {
    const auto other = only_taken.extract(each.name);
    each.value = choose(other ? other.mapped() : untouched(each.name), each.value);
  }
  for (const auto& [name, value] : only_taken) {
    variables_.push_back({name, choose(value, untouched(name))});
  }
}

bool Parser::at_declaration() const {
  const Token& second = peek(1);
  if (peek().kind != TokenKind::Name || second.kind != TokenKind::Name || peek().text == "return")
    return false;
  return second.line == peek().line || !names_a_value(peek().text);
}

void Parser::declaration() {
  const bool constant = accept("const");
  const Token& spelled = take_name();
  const Type type = type_named(spelled.text);
  if (!type && spelled.text != "auto") {
    if (names_a_value(spelled.text)) expected("an operator");
    throw CodeError(
        spelled, "there is no type " + in_quotes(spelled.text) +
                     suggestion(spelled.text, {"auto", "float", "int", "bool", "f32", "f64", "i32",
                                               "i64", "u32", "f32x2", "f32x3", "f32x4"}));
  }
  do {
    const Token& name = take_name();
    const Variable* same = find_variable(name.text);
    if (same != nullptr && same->scope == scope_) {
      throw CodeError(name, in_quotes(name.text) + " already exists: assign it without a type");
    }
    if (!type && peek().text != "=") expected(R"("=")");
    const Ref value = accept("=") ? expression() : program_.constant({}, {types::boolean});
    variables_.push_back({name.text, std::nullopt, type, false, scope_});
    assign(name, value);
    variables_.back().constant = constant;
  } while (accept(","));
  end_statement();
}

bool Parser::at_assignment() const {
  const std::string_view symbol = peek(peek(1).text == "." ? 3 : 1).text;
  return peek().kind == TokenKind::Name && (symbol == "=" || !compound_operator(symbol).empty());
}

void Parser::assignment() {
  const Token& name = take();
  const Token* letters = accept(".") ? &take_name() : nullptr;
  const Token& symbol = take();
  const bool steps = symbol.text == "++" || symbol.text == "--";
  Ref value = steps ? program_.constant({1}, {types::i64, true}) : expression();
  if (const std::string_view operation = compound_operator(symbol.text); !operation.empty()) {
    Ref old = named_value(name);
    if (letters != nullptr)
      old = located(*letters, [&] { return program_.swizzle(old, letters->text); });
    value = located(symbol, [&] {
      return program_.call(binary_operator(operation).function, {old, value});
    });
  }
  if (letters != nullptr) {
    value =
        located(*letters, [&] { return with_lanes_replaced(named_value(name), *letters, value); });
  }
  assign(name, value);
  end_statement();
}

Ref Parser::with_lanes_replaced(Ref vector, const Token& letters, Ref value) {
  const std::vector<size_t> indices = program_.lane_indices(vector, letters.text);
  const Type given = program_[value].type;
  if (given.is_vector() && given.lanes() != indices.size()) {
    throw BlockError(program_.type_name(value) + " does not fit " + in_quotes(letters.text));
  }
  const Type scalar = program_.promotable(vector).strong().scalar();
  std::vector<Ref> lanes = program_.lanes({&vector, 1});
  for (size_t k = 0; k < indices.size(); ++k) {
    if (std::count(indices.begin(), indices.end(), indices[k]) > 1) {
      throw BlockError(in_quotes(letters.text) + " would assign one lane twice");
    }
    lanes[indices[k]] = program_.lane(value, k);
  }
  return program_.join(lanes, scalar);
}

void Parser::assign(const Token& name, Ref value) {
  Variable* variable = find_variable(name.text);
  if (variable == nullptr) variable = &variables_.emplace_back(Variable{name.text});
  if (variables_.size() > max_variables) {
    throw CodeError(name, "this code has too many variables: split it between blocks");
  }
  if (variable->constant) throw CodeError(name, in_quotes(name.text) + " is const");
  if (const Type declared = variable->declared) {
    if (program_[value].type.is_vector() && program_[value].type.lanes() != declared.lanes()) {
      throw CodeError(name, in_quotes(name.text) + " is " + declared.name() + ", and cannot hold " +
                                program_.type_name(value));
    }
    value = program_.cast(value, declared);
  }
  variable->value = value;
}

// A last expression, with or without "return", is the only output.
void Parser::result() {
  const Token& first = peek();
  accept("return");
  const Ref value = expression();
  if (peek().text == "=")
    throw CodeError(peek(), R"(only a name or its lanes can be assigned. To compare, write "==")");
  end_statement();
  if (scope_ > 0 || peek().kind != TokenKind::End) {
    throw CodeError(
        first, "only the code's last statement can give its result: assign this value to a name");
  }
  if (outputs_.size() != 1) {
    throw CodeError(first, R"(there are several outputs, so assign each by name, as in ")" +
                               outputs_.front() + " = ...\"");
  }
  result_ = value;
}

// The end of a line, of a block or of the code will do for a semicolon.
void Parser::end_statement() {
  if (accept(";") || peek().kind == TokenKind::End || (scope_ > 0 && peek().text == "}")) return;
  if (peek().line == tokens_[next_ - 1].line || peek().text == ")")
    expected(R"(an operator or ";")");
}

void Parser::set_outputs() {
  if (result_) return program_.output(outputs_.front(), *result_);
  for (const std::string& name : outputs_) {
    Token place = peek();
    place.text = name;
    if (!names_a_value(name)) {
      std::vector<std::string_view> assigned;
      assigned.reserve(variables_.size());
      for (const Variable& variable : variables_) assigned.push_back(variable.name);
      std::string advice = suggestion(name, assigned);
      if (advice.empty()) advice = R"(: assign it, or list the outputs under "outputs")";
      throw CodeError(place, "the code never assigns the output " + in_quotes(name) + advice);
    }
    program_.output(name, named_value(place));
  }
}

}  // namespace heddle::math
