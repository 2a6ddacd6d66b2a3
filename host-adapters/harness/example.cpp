#include "example.hpp"

#include <cmath>

namespace heddle::harness {
namespace {

using Kind = Argument::Kind;

constexpr const char* always = "always true";

struct Body {
  std::string json() const {
    return json_object({{"blocks", json_object(blocks)}, {"outputs", json_object(outputs)}});
  }

  Members blocks;
  Members outputs;
};

std::string block(const std::string& type, const Members& in, Members fields = {}) {
  fields.insert(fields.begin(), {{"type", Json::quote(type)}, {"in", json_object(in)}});
  return json_object(fields);
}

std::string spelling(const Argument& argument) {
  if (argument.is_input()) return Json::quote(argument.port);
  return argument.kind == Kind::Shape ? argument.layout.shape.text() : argument.json;
}

std::string declaration(const Argument& input) {
  const Layout& layout = input.layout;
  Members fields = {{"type", Json::quote(layout.type.name())}};
  if (input.is_knob()) {
    fields.emplace_back("value", layout.type.is_bool() ? "true" : "1");
  } else {
    fields.emplace_back("shape", layout.shape.text());
    if (layout.counted) fields.emplace_back("capacity", std::to_string(layout.shape[0]));
  }
  return json_object(fields);
}

// The choice is a knob, so the planner cannot leave the map out.
std::string unchanged(const std::string& link) {
  return block("math.where", {{"condition", Json::quote(always)}, {"a", link}, {"b", link}});
}

std::string link_to(const std::string& output) {
  return Json::quote(std::string(tested_block) + "." + output);
}

Body alone(const Example& example, const std::string& prefix) {
  Body body{{{tested_block, example.block_json()}}, {}};
  for (const std::string& output : example.outputs) {
    body.outputs.emplace_back(prefix + output, link_to(output));
  }
  return body;
}

Body between_neighbours(Example example) {
  Body body;
  for (Argument& each : example.arguments) {
    if (!each.is_input() || each.is_knob()) continue;
    body.blocks.emplace_back("before " + each.port, unchanged(spelling(each)));
    each = {each.port, Kind::Literal, {}, Json::quote("before " + each.port)};
  }
  body.blocks.emplace_back(tested_block, example.block_json());
  for (const std::string& output : example.outputs) {
    body.blocks.emplace_back("after " + output, unchanged(link_to(output)));
    body.outputs.emplace_back(output, Json::quote("after " + output));
  }
  return body;
}

// A region has a port "condition" of its own, so the inputs enter under other names.
Body in_region(Example example, bool is_loop) {
  Members in;
  for (Argument& each : example.arguments) {
    if (!each.is_input()) continue;
    in.emplace_back(echo_of(each.port), spelling(each));
    each = {each.port, Kind::Literal, {}, Json::quote(echo_of(each.port))};
  }
  Body inner = alone(example, "made ");
  Body outer;
  if (is_loop) {
    in.emplace_back("passes", "0");
    inner.blocks.emplace_back("next", block("math.add", {{"a", R"("passes")"}, {"b", "1"}}));
    inner.blocks.emplace_back("more", block("math.less", {{"a", R"("next")"}, {"b", "3"}}));
    inner.outputs.emplace_back("passes", R"("next")");
    inner.outputs.emplace_back("continue", R"("more")");
    const Members fields = {{"set", R"({"limit": 8})"}, {"body", inner.json()}};
    outer.blocks.emplace_back("the region", block("flow.while", in, fields));
  } else {
    in.emplace_back("condition", Json::quote(always));
    const Members fields = {{"then", inner.json()}, {"else", inner.json()}};
    outer.blocks.emplace_back("the region", block("flow.if", in, fields));
  }
  for (const std::string& output : example.outputs) {
    outer.outputs.emplace_back(output, Json::quote("the region.made " + output));
  }
  return outer;
}

}  // namespace

Array Argument::data(uint64_t seed) const {
  if (kind == Kind::Given) return Array::from_json(Json::parse(json), layout.type);
  for (const char each : port) seed = seed * 31 + static_cast<uint8_t>(each);
  return Array::random({layout.type, layout.shape}, seed);
}

int64_t Example::extent() const {
  int64_t longest = 0;
  for (const Argument& each : arguments) {
    if (each.kind == Kind::Given && !each.is_knob()) return 0;
    for (const int64_t axis : each.layout.shape) longest = std::max(longest, axis);
  }
  return longest;
}

Example Example::with_extent(int64_t next) const {
  Example resized = *this;
  const int64_t longest = extent();
  for (Argument& each : resized.arguments) {
    Shape& shape = each.layout.shape;
    for (size_t axis = 0; longest > 0 && axis < shape.rank(); ++axis) {
      if (shape[axis] == longest) shape[axis] = next;
    }
  }
  return resized;
}

Example Example::with_elements(int64_t count) const {
  ptrdiff_t axes = 1;
  for (const Argument& each : arguments) {
    axes = std::max(axes, std::count(each.layout.shape.begin(), each.layout.shape.end(), extent()));
  }
  return with_extent(std::llround(std::pow(count, 1 / static_cast<double>(axes))) | 1);
}

std::string Example::block_json() const {
  Members in;
  for (const Argument& each : arguments) in.emplace_back(each.port, spelling(each));
  return block(type, in, {{"set", json_object(settings)}});
}

std::string Example::patch(Surroundings surroundings) const {
  const bool is_loop = surroundings == Surroundings::Loop;
  Body body = surroundings == Surroundings::Neighbours          ? between_neighbours(*this)
              : surroundings == Surroundings::Branch || is_loop ? in_region(*this, is_loop)
                                                                : alone(*this, "");
  Members inputs = {{always, R"({"value": true})"}};
  for (const Argument& each : arguments) {
    if (!each.is_input()) continue;
    inputs.emplace_back(each.port, declaration(each));
    if (surroundings == Surroundings::Echoes && !each.is_knob()) {
      body.outputs.emplace_back(echo_of(each.port), spelling(each));
    }
  }
  return json_object({{"heddle", "1"},
                      {"inputs", json_object(inputs)},
                      {"blocks", json_object(body.blocks)},
                      {"outputs", json_object(body.outputs)}});
}

std::string Example::text() const {
  std::vector<std::string> parts;
  for (const Argument& each : arguments) {
    parts.push_back(each.port + ": " + (each.is_input() ? each.layout.text() : spelling(each)));
  }
  for (const auto& [name, value] : settings) parts.push_back(name + ": " + value.substr(0, 40));
  return parts.empty() ? "no inputs" : join(parts);
}

}  // namespace heddle::harness
