#include "guess.hpp"

namespace heddle::harness {
namespace {

using Kind = Argument::Kind;

constexpr size_t most_tries = 2000;
constexpr size_t most_extras = 3;

// The required ports; then those and one more, because a generator needs a shape or the like.
std::vector<std::vector<Json>> port_choices(const Json& description) {
  std::vector<Json> required;
  std::vector<Json> extras;
  for (const Json& port : description["inputs"].items()) {
    if (!port["optional"].is_true()) {
      required.push_back(port);
    } else if (!port["default"] && extras.size() < most_extras) {
      extras.push_back(port);
    }
  }
  std::vector<std::vector<Json>> choices(extras.size(), required);
  for (size_t i = 0; i < extras.size(); ++i) choices[i].push_back(extras[i]);
  // With no inputs at all, a block that could make a buffer makes one element.
  choices.insert(required.empty() ? choices.end() : choices.begin(), required);
  return choices;
}

Members required_settings(const Json& description) {
  Members settings;
  for (const Json& each : description["settings"].items()) {
    if (!each["required"].is_true()) continue;
    const std::string kind = each["kind"].text();
    const std::string value = each["choices"]  ? each["choices"].items()[0].source()
                              : kind == "type" ? R"("f64")"
                              : kind == "bool" ? "true"
                              : each["min"]    ? each["min"].text()
                                               : "1";
    settings.emplace_back(each["name"].text(), value);
  }
  return settings;
}

Argument argument_for(const Json& port, Type open_type, size_t rank, int64_t extent) {
  Layout layout{Type::parse(port["type"].text()).value_or(open_type), {}};
  while (layout.shape.rank() < rank) layout.shape.push_back(extent);
  const Kind kind = port["takes"].text() == "shape" ? Kind::Shape : Kind::Random;
  return {port["name"].text(), kind, layout, {}};
}

// From the likeliest: all ports alike, then each with a rank of its own, then one as indices.
std::vector<std::vector<Argument>> candidates(const std::vector<Json>& ports) {
  std::vector<std::vector<Argument>> all;
  const std::array open_types = {types::f32, types::i32,     types::f32x3, types::f32x2,
                                 types::c64, types::boolean, types::u8,    types::f16};
  const auto add = [&](Type type, int64_t extent, const auto& rank_of) {
    all.emplace_back();
    for (size_t i = 0; i < ports.size(); ++i) {
      all.back().push_back(argument_for(ports[i], type, rank_of(i), extent));
    }
  };
  size_t mixes = 1;
  for (size_t i = 0; i < std::min<size_t>(ports.size(), 4); ++i) mixes *= 3;
  for (const int64_t extent : {13, 128}) {
    for (const Type type : open_types) {
      for (const size_t rank : {1, 2}) add(type, extent, [&](size_t) { return rank; });
      for (size_t mix = mixes; mix-- > 0;) {
        // A port past the fourth is most likely a value.
        constexpr std::array<size_t, 4> powers = {1, 3, 9, 27};
        add(type, extent, [&](size_t i) { return i < 4 ? mix / powers[i] % 3 : 0; });
        for (size_t i = 1; type == types::f32 && i < ports.size(); ++i) {
          if (ports[i]["type"].text() != "any") continue;
          all.push_back(all[all.size() - 1]);
          all.back()[i].layout.type = types::i32;
        }
      }
    }
  }
  // Scalars alone try little, so they come last.
  std::stable_partition(all.begin(), all.end(), [](const std::vector<Argument>& arguments) {
    return !arguments.empty() && arguments[0].layout.shape.rank() > 0;
  });
  if (all.size() > most_tries) all.resize(most_tries);
  return all;
}

}  // namespace

void describe_outputs(Trial& planner, Example& example) {
  try {
    const std::string described =
        planner.engine().report_block_type(example.type.c_str(), example.block_json().c_str());
    example.outputs.clear();
    for (const Json& port : Json::parse(described)["outputs"].items()) {
      example.outputs.push_back(port["name"].text());
    }
  } catch (const HostError& error) {
    throw Refusal(error.what());
  }
}

Example guess_example(Trial& planner, const std::string& type, const Json& description) {
  Example example{type, {}, required_settings(description), {}, {}};
  std::string first_refusal;
  for (const std::vector<Json>& ports : port_choices(description)) {
    std::vector<std::vector<Argument>> tries = candidates(ports);
    example.arguments = tries.front();
    describe_outputs(planner, example);
    for (std::vector<Argument>& arguments : tries) {
      example.arguments = std::move(arguments);
      const std::optional<Refusal> refusal = planner.refusal_of(example);
      if (!refusal) return example;
      if (first_refusal.empty()) first_refusal = refusal->what();
    }
  }
  throw Refusal(first_refusal);
}

}  // namespace heddle::harness
