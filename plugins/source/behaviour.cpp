#include "behaviour.hpp"

#include <set>

namespace heddle::source {
namespace {

using namespace kernels;

// Expands the macros with arguments, which reading a signature leaves alone.
class Expander {
 public:
  explicit Expander(const Unit& unit) : unit_(unit) {}

  std::vector<Token> expand(Tokens tokens, size_t depth = 0) {
    constexpr size_t max_depth = 64;
    std::vector<Token> out;
    for (size_t i = 0; i < tokens.size(); ++i) {
      const std::string_view name = tokens[i].text;
      const auto found = unit_.macros.find(name);
      const bool is_called = i + 1 < tokens.size() && tokens[i + 1] == "(";
      if (found == unit_.macros.end() || depth == max_depth || open_.contains(name) ||
          (found->second.parameters ? !is_called : open_.empty())) {
        add(out, tokens.subspan(i, 1));
        continue;
      }
      std::vector<Token> body = found->second.body;
      if (found->second.parameters) {
        const size_t end = closing_bracket(tokens, i + 1);
        body = substituted(found->second, expand(tokens.subspan(i + 2, end - i - 2), depth + 1));
        i = end;
      }
      open_.insert(name);
      add(out, expand(body, depth + 1));
      open_.erase(name);
    }
    return out;
  }

 private:
  std::vector<Token> substituted(const Macro& macro, Tokens rest) {
    std::map<std::string_view, Tokens> arguments;
    for (const std::string_view name : *macro.parameters) {
      const size_t comma = find_outside_brackets(rest, ",");
      arguments[name] = rest.first(comma);
      rest = rest.subspan(std::min(comma + 1, rest.size()));
    }
    arguments["__VA_ARGS__"] = rest;
    std::vector<Token> body;
    for (const Token& token : macro.body) {
      const auto argument = arguments.find(token.text);
      add(body, argument != arguments.end() ? argument->second : Tokens(&token, 1));
    }
    return body;
  }

  void add(std::vector<Token>& out, Tokens more) {
    constexpr size_t max_tokens = 4'000'000;
    if ((added_ += more.size() + 1) > max_tokens)
      throw BlockError("the source is too long, with its macros");
    out.insert(out.end(), more.begin(), more.end());
  }

  const Unit& unit_;
  std::set<std::string_view> open_;
  size_t added_ = 0;
};

// Those that may be the base of an address: neither indices nor members.
std::set<std::string_view> base_names(Tokens tokens) {
  std::set<std::string_view> names;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i] == "[") {
      i = closing_bracket(tokens, i);
    } else if (tokens[i].is_name() && (i == 0 || tokens[i - 1] != ".")) {
      names.insert(tokens[i].text);
    }
  }
  return names;
}

// `shared` holds the names in the function's declarations of shared memory.
void zero_target(Tokens address, bool in_kernel, const std::set<std::string_view>& shared,
                 KernelSpec& spec, bool& in_doubt) {
  const std::set<std::string_view> names = base_names(address);
  bool traced = std::ranges::any_of(names, [&](auto name) { return shared.contains(name); });
  for (Parameter& each : spec.parameters) {
    if (!in_kernel || !each.pointer || !names.contains(each.name)) continue;
    traced = true;
    if (!each.zeroed) each.zeroed = true;
  }
  in_doubt |= !traced;
}

void add_declared_names(Tokens rest, std::set<std::string_view>& names) {
  const size_t end = find_outside_brackets(rest, ";");
  for (size_t i = 0; i < end && i + 1 < rest.size(); ++i) {
    if (rest[i] == "[") {
      i = closing_bracket(rest, i);
    } else if (is_one_of(rest[i + 1].text, {"[", ",", ";"})) {
      names.insert(rest[i].text);
    }
  }
}

struct Findings {
  bool needs_shared = false;
  bool target_in_doubt = false;  // of some atomic
};

void read_body(Tokens body, bool in_kernel, KernelSpec& spec, Findings& findings) {
  std::set<std::string_view> shared;
  for (size_t i = 0; i + 2 < body.size(); ++i) {
    if (body[i] == "blockIdx") {
      const size_t axes = body[i + 2] == "z" ? 3 : body[i + 2] == "y" ? 2 : 1;
      spec.grid_axes = std::max(spec.grid_axes, axes);
    }
    if (body[i] == "__shared__") add_declared_names(body.subspan(i), shared);
    findings.needs_shared |= body[i] == "extern" && contains(body.subspan(i, 3), "__shared__");
    if (body[i] == "this_grid" && contains(body, "sync") && !spec.cooperative)
      spec.cooperative = true;
    const bool is_call = body[i].text.starts_with("atomic") && body[i + 1] == "(";
    if (!is_call && body[i] != "atomic_ref") continue;
    if (!spec.repeatable) spec.repeatable = false;
    const Tokens arguments =
        is_call ? body.subspan(i + 2, closing_bracket(body, i + 1) - i - 2) : Tokens();
    zero_target(arguments.first(find_outside_brackets(arguments, ",")), in_kernel, shared, spec,
                findings.target_in_doubt);
  }
}

}  // namespace

bool learn_from_code(const Function& kernel, const Unit& unit, const Declarations& declarations,
                     KernelSpec& spec) {
  Findings findings;
  Expander expander(unit);
  std::vector<const Function*> reached = {&kernel};
  for (size_t i = 0; i < reached.size(); ++i) {
    const std::vector<Token> body = expander.expand(reached[i]->body);
    read_body(body, i == 0, spec, findings);
    for (const Function& each : declarations.functions) {
      const std::string_view name = std::string_view(each.name).substr(each.name.rfind(':') + 1);
      if (!each.is_kernel && std::ranges::count(reached, &each) == 0 && contains(body, name))
        reached.push_back(&each);
    }
  }
  for (Parameter& each : spec.parameters) {
    if (findings.target_in_doubt && each.is_buffer() && !each.is_input() && !each.zeroed)
      each.zeroed = each.zeroed_in_doubt = true;
  }
  return findings.needs_shared;
}

}  // namespace heddle::source
