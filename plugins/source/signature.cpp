#include "signature.hpp"

#include "type_reader.hpp"

namespace heddle::source {
namespace {

const Function& choose(const std::vector<Function>& functions, const std::string& name,
                       const std::string& stem, const Origin& origin) {
  const bool has_kernel = std::any_of(functions.begin(), functions.end(),
                                      [](const Function& each) { return each.is_kernel; });
  std::vector<const Function*> candidates;
  std::vector<std::string> names;
  const std::string& wanted = name.empty() ? stem : name;
  for (const Function& each : functions) {
    if (name.empty() && has_kernel && !each.is_kernel) continue;
    if (each.name == wanted || each.name.ends_with("::" + wanted)) return each;
    candidates.push_back(&each);
    names.push_back(each.name);
  }
  if (candidates.empty())
    throw origin.error("this defines no __global__ kernel and no per-element function");
  if (!name.empty())
    throw origin.error("there is no function " + in_quotes(name) + ". There are " + joined(names));
  if (has_kernel && candidates.size() > 1) {
    throw origin.error("there are several kernels: " + joined(names) +
                       R"(. Choose one with "entry" under "set")");
  }
  return *candidates.back();
}

std::string help_from(std::string_view comment) {
  std::string help;
  while (!comment.empty()) {
    std::string_view line = comment.substr(0, comment.find('\n'));
    comment.remove_prefix(std::min(line.size() + 1, comment.size()));
    line.remove_prefix(std::min(line.find_first_not_of("/* \t"), line.size()));
    line = line.substr(0, line.find_last_not_of("/* \t\r") + 1);
    if (!line.empty()) help.append(help.empty() ? "" : " ").append(line);
  }
  return help;
}

void bind_template(const Function& function, Tokens arguments, TypeReader& reader) {
  const std::vector<Tokens> given = split_at_commas(arguments);
  const std::vector<Tokens> parameters = split_at_commas(function.template_parameters);
  for (size_t i = 0; i < parameters.size(); ++i) {
    const size_t equals = find_outside_brackets(parameters[i], "=");
    const Tokens argument = i < given.size()
                                ? given[i]
                                : parameters[i].subspan(std::min(equals + 1, parameters[i].size()));
    if (argument.empty() && function.is_kernel) {
      throw function.start->origin().error(
          R"(this kernel is a template. Give its arguments under "set", as in "entry": ")" +
          function.name +
          (contains(parameters[i], "class") || contains(parameters[i], "typename") ? "<float>\""
                                                                                   : "<3>\""));
    }
    if (equals > 0) reader.bind(parameters[i][equals - 1].text, argument);
  }
}

}  // namespace

Signature read_signature(const Declarations& declarations, const std::string& entry,
                         const std::string& stem, const Origin& origin) {
  const size_t open = std::min(entry.find('<'), entry.size());
  const Function& function = choose(declarations.functions, entry.substr(0, open), stem, origin);
  const SourceFile arguments("", entry.substr(open));
  const Tokens bracketed = arguments.tokens;
  TypeReader reader(declarations);
  bind_template(function,
                bracketed.size() > 2 ? bracketed.subspan(1, bracketed.size() - 2) : Tokens(),
                reader);

  Signature signature{
      &function, function.name + entry.substr(open), {}, {}, help_from(function.start->comment)};
  if (function.is_kernel && open == entry.size() && !function.template_parameters.empty())
    signature.call_name += "<>";
  const CType result = reader.type_of(function.result, function.start->origin());
  if (result.pointers > 0 || result.definition != nullptr) {
    throw function.start->origin().error(
        "return a number or a vector. For several results, take references");
  }
  if (!result.is_void) signature.result = result.element;
  for (const Tokens declared : split_at_commas(function.parameters)) {
    if (declared.size() == 1 && declared[0] == "void") continue;
    const Origin place = declared[0].origin();
    const size_t equals = find_outside_brackets(declared, "=");
    const size_t end = std::min(equals, find_outside_brackets(declared, "["));
    if (end < 2 || !declared[end - 1].is_name())
      throw place.error("each parameter needs a name, which is its port's");
    CType type = reader.type_of(declared.first(end - 1), place);
    type.pointers += end < equals ? 1 : 0;
    Parameter parameter{.name = std::string(declared[end - 1].text), .origin = place};
    if (equals + 1 < declared.size()) parameter.fallback = json_of(declared.subspan(equals + 1));
    reader.add(type, parameter, signature.parameters, 0);
  }
  return signature;
}

}  // namespace heddle::source
