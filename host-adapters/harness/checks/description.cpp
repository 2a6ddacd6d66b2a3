#include "../checks.hpp"
#include "../subject.hpp"

namespace heddle::harness {
namespace {

bool is_plain(const std::string& name) {
  return std::all_of(name.begin(), name.end(), [](char each) {
    return std::isalnum(static_cast<uint8_t>(each)) != 0 || each == '_' || each == '.' ||
           each == '-';
  });
}

void require_in_range(const Json& item, const Json& value) {
  for (const Json& lane : value.items()) require_in_range(item, lane);
  if (value.is_object()) require_in_range(item, value["value"]);
  if (!value.is_number() || !item["min"]) return;
  if (value.number() >= item["min"].number() && value.number() <= item["max"].number()) return;
  throw fail("the default of " + in_quotes(item["name"].text()) + ", " + value.text() +
             ", is outside its range, " + item["min"].text() + " to " + item["max"].text());
}

// As an editor writes a block: with every default spelled out.
Example with_defaults(Example example, const Json& description) {
  for (const Json& port : description["inputs"].items()) {
    const std::string name = port["name"].text();
    const bool given = std::any_of(example.arguments.begin(), example.arguments.end(),
                                   [&](const Argument& each) { return each.port == name; });
    if (given || !port["default"]) continue;
    example.arguments.push_back({name, Argument::Kind::Literal, {}, port["default"].source()});
  }
  for (const Json& setting : description["settings"].items()) {
    const std::string name = setting["name"].text();
    const bool given = std::any_of(example.settings.begin(), example.settings.end(),
                                   [&](const auto& each) { return each.first == name; });
    if (!given && setting["default"])
      example.settings.emplace_back(name, setting["default"].source());
  }
  return example;
}

}  // namespace

Verdict description_names(Subject& subject) {
  const Json description = subject.description();
  const std::string& id = subject.id();
  const std::string prefix = description["plugin"].text() + ".";
  const std::string advice = in_quotes(prefix + "name") + ", so that two plugins cannot clash";
  const bool has_two_parts = id.find('.') < id.size() - 1 && id[0] != '.';
  if (subject.job().is_library() && (!is_plain(id) || !has_two_parts)) {
    return fail("write its id in letters, digits, _ and -, as " + advice);
  }
  for (const host::Message& each : subject.planner().engine().diagnostics()) {
    const bool clashes = each.message.starts_with("these ids are taken") &&
                         each.message.find(in_quotes(id)) != std::string::npos;
    if (clashes && !id.starts_with(prefix))
      return warn("another plugin has this id. Call it " + advice);
  }
  std::vector<std::string> silent;
  if (description["help"].text().empty()) silent.emplace_back("the block");
  // A kernel file's signature has no place for a port's help.
  for (const char* kind : {"inputs", "outputs", "settings"}) {
    for (const Json& each : description[kind].items()) {
      if (each["help"].text().empty() && subject.job().is_library()) {
        silent.push_back(in_quotes(each["name"].text()));
      }
    }
  }
  return silent.empty() ? pass() : warn("there is no help for " + join(silent));
}

Verdict description_defaults(Subject& subject) {
  const Json description = subject.description();
  for (const char* kind : {"inputs", "settings"}) {
    for (const Json& each : description[kind].items()) {
      const std::string name = in_quotes(each["name"].text());
      if (each["min"].number() > each["max"].number()) {
        return fail("the range of " + name + " ends before it starts");
      }
      require_in_range(each, each["default"]);
      const std::vector<std::string> choices = each["choices"].texts();
      if (each["default"] && !choices.empty() &&
          std::find(choices.begin(), choices.end(), each["default"].text()) == choices.end()) {
        return fail("the default of " + name + " is not among its choices");
      }
    }
  }
  return pass();
}

Verdict description_save(Subject& subject) {
  const Example example = subject.example();
  const auto state_of = [&](Trial& trial) {
    return trial.engine().report_block_type(example.type.c_str(), example.block_json().c_str()) +
           trial.plan()["outputs"].source() + trial.plan()["steps"].source();
  };
  const std::string before = state_of(subject.planner());
  Trial other(subject.job(), "none");
  other.commit(subject.planner().engine().save_text());
  if (state_of(other) != before) {
    return fail(
        "saved and loaded in another engine, it has another description or plan. These "
        "may depend only on its settings, inputs and files");
  }
  if (const auto refusal = other.refusal_of(with_defaults(example, subject.description()))) {
    return fail(std::string("it refuses its own defaults when they are written out: ") +
                refusal->what());
  }
  return pass();
}

}  // namespace heddle::harness
