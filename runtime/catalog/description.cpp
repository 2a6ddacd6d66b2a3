#include "catalog/description.hpp"

#include <unordered_set>

#include "core/layout.hpp"

namespace heddle {
namespace {

constexpr std::array setting_kinds = {"any", "bool", "integer", "number", "text", "code", "type"};

Json parse_default(const char* json, const std::string& name) {
  try {
    return text_or_empty(json).empty() ? Json() : parse_json(json, "", false);
  } catch (const Error&) {
    throw Error("the default of " + in_quotes(name) + " is not JSON: " + json);
  }
}

bool is_code(const Json& value) {
  const auto is_line = [](const Json::Member& line) { return line.value.is_string(); };
  return value.is_string() || (value.is_array() && std::ranges::all_of(value.members(), is_line));
}

template <class Items>
void check_names_of(const Items& items, const std::string& what) {
  std::unordered_set<std::string_view> seen;
  for (const auto& item : items) {
    if (item.name.empty() || item.name.find_first_of("./") != std::string::npos) {
      throw Error(in_quotes(item.name) + " cannot be the name of " + what);
    }
    if (!seen.insert(item.name).second)
      throw Error(in_quotes(item.name) + " names " + what + " twice");
  }
}

Json port_to_json(const PortInfo& port) {
  const bool ranged = port.has(HEDDLE_PORT_RANGE);
  return Json::object(
      {{"name", port.name},
       {"help", port.help},
       {"type", port.type.name()},
       {"optional", port.has(HEDDLE_PORT_OPTIONAL) || static_cast<bool>(port.fallback)},
       {"takes", port.has(HEDDLE_PORT_SHAPE)   ? "shape"
                 : port.has(HEDDLE_PORT_ARRAY) ? "array"
                                               : "value"},
       {"default", port.fallback},
       {"min", ranged ? Json(port.minimum) : Json()},
       {"max", ranged ? Json(port.maximum) : Json()}});
}

Json setting_to_json(const SettingInfo& setting) {
  const bool ranged = (setting.flags & HEDDLE_SETTING_RANGE) != 0;
  return Json::object(
      {{"name", setting.name},
       {"help", setting.help},
       {"kind", setting_kinds.at(setting.kind)},
       {"required", (setting.flags & HEDDLE_SETTING_REQUIRED) != 0},
       {"default", setting.fallback},
       {"min", ranged ? Json(setting.minimum) : Json()},
       {"max", ranged ? Json(setting.maximum) : Json()},
       {"choices", setting.choices.empty() ? Json() : Json::array_of(setting.choices)}});
}

std::string number_text(double number) {
  const std::string text = write_json(number);
  return text.ends_with(".0") ? text.substr(0, text.size() - 2) : text;
}

}  // namespace

PortInfo PortInfo::from_abi(const heddle_port& raw) {
  PortInfo port{std::string(text_or_empty(raw.name)),
                std::string(text_or_empty(raw.help)),
                Type(raw.type),
                raw.flags,
                {},
                raw.minimum,
                raw.maximum};
  if (port.type && !port.type.valid())
    throw Error("port " + in_quotes(port.name) + " has no valid type");
  port.fallback = parse_default(raw.default_json, port.name);
  return port;
}

SettingInfo SettingInfo::from_abi(const heddle_setting& raw) {
  // A kind from a newer minor version is left for the block to check.
  SettingInfo setting{std::string(text_or_empty(raw.name)),
                      std::string(text_or_empty(raw.help)),
                      raw.kind < setting_kinds.size() ? raw.kind : 0,
                      raw.flags,
                      {},
                      raw.minimum,
                      raw.maximum};
  setting.fallback = parse_default(raw.default_json, setting.name);
  for (size_t i = 0; i < raw.choice_count; ++i)
    setting.choices.emplace_back(text_or_empty(raw.choices[i]));
  return setting;
}

std::string SettingInfo::problem(const Json& value) const {
  const auto expected = [&](const char* what) {
    return std::string("expected ") + what + ", not " + write_json(value).substr(0, 60);
  };
  if (kind == HEDDLE_SETTING_BOOL && !value.is_bool()) return expected("true or false");
  if (kind == HEDDLE_SETTING_INTEGER && !value.is_integer()) return expected("a whole number");
  if (kind == HEDDLE_SETTING_NUMBER && !value.is_number()) return expected("a number");
  if (kind == HEDDLE_SETTING_TEXT && !value.is_string()) return expected("a text");
  if (kind == HEDDLE_SETTING_CODE && !is_code(value)) return expected("a text or a list of lines");
  if (kind == HEDDLE_SETTING_TYPE) {
    if (!value.is_string()) return expected("a type such as \"f32\"");
    try {
      parse_type(value.text());
    } catch (const Error& error) {
      return error.what();
    }
  }
  if ((flags & HEDDLE_SETTING_RANGE) != 0 && value.is_number() &&
      (value.real() < minimum || value.real() > maximum)) {
    return value.text() + " is outside the range " + number_text(minimum) + " to " +
           number_text(maximum);
  }
  if (!choices.empty() && std::ranges::find(choices, value.text()) == choices.end()) {
    const std::vector<std::string_view> names(choices.begin(), choices.end());
    return write_json(value) + " is not a choice." + suggestion(value.text(), names) +
           " The choices are " + listed(names);
  }
  return "";
}

Description Description::from_abi(const heddle_block_type& raw) {
  Description made;
  made.id = text_or_empty(raw.id);
  if (made.id.empty() || made.id.find('/') != std::string::npos)
    throw Error("its id is empty or holds a /");
  if (raw.plan == nullptr) throw Error("it has no plan callback");
  const size_t dot = made.id.rfind('.');
  made.version = std::max(raw.version, 1U);
  made.title = text_or_empty(raw.title).empty() ? made.id.substr(dot + 1) : raw.title;
  made.category = text_or_empty(raw.category).empty() ? made.id.substr(0, dot) : raw.category;
  made.help = text_or_empty(raw.help);
  made.open_inputs = (raw.flags & HEDDLE_BLOCK_OPEN_INPUTS) != 0;
  for (size_t i = 0; i < raw.file_ending_count; ++i) {
    made.file_endings.emplace_back(text_or_empty(raw.file_endings[i]));
  }
  for (const auto& port : read_structs(raw.inputs, raw.input_count)) {
    made.inputs.push_back(PortInfo::from_abi(port));
  }
  for (const auto& port : read_structs(raw.outputs, raw.output_count)) {
    made.outputs.push_back(PortInfo::from_abi(port));
  }
  for (const auto& setting : read_structs(raw.settings, raw.setting_count)) {
    made.settings.push_back(SettingInfo::from_abi(setting));
  }
  made.check_names();
  return made;
}

void Description::check_names() const {
  check_names_of(inputs, "an input");
  check_names_of(outputs, "an output");
  check_names_of(settings, "a setting");
}

Json Description::to_json() const {
  return Json::object(
      {{"id", id},
       {"version", version},
       {"title", title},
       {"category", category},
       {"help", help},
       {"plugin", plugin},
       {"file", file.empty() ? Json() : Json(file)},
       {"file_endings", file_endings.empty() ? Json() : Json::array_of(file_endings)},
       {"open_inputs", open_inputs},
       {"inputs", Json::array_of(inputs, port_to_json)},
       {"outputs", Json::array_of(outputs, port_to_json)},
       {"settings", Json::array_of(settings, setting_to_json)}});
}

}  // namespace heddle
