#include "engine/random_patch.hpp"

#include <random>

#include "engine/rig.hpp"

namespace heddle::test {
namespace {

// Scalar, Row and Column broadcast into Image.
enum class Kind { Scalar, Row, Column, Image, Counted, Empty };

struct Link {
  std::string name;
  Kind kind;
};

struct Scope {
  std::vector<Link> links;
  std::string blocks;
  int depth = 0;
  bool in_loop = false;
};

std::string field(const std::string& name, const std::string& value) {
  return "'" + name + "': " + value + ", ";
}
std::string link(const std::string& port, const std::string& target) {
  return field(port, "'" + target + "'");
}

class Maker {
 public:
  // The standard fixes this generator's numbers, but not its distributions'.
  explicit Maker(unsigned seed) : random_(seed) {}

  RandomPatch make() {
    constexpr std::array sides = {1, 3, 8, 37, 70, 132};
    const std::string height = std::to_string(sides[below(6)]);
    const std::string width = std::to_string(sides[below(6)]);
    edge_ = below(3);
    Scope root;
    root.links = {{"gain", Kind::Scalar}};
    const auto noise = [&](Kind kind, const std::string& shape) {
      return add(root, kind, "random.uniform", field("shape", "[" + shape + "]"));
    };
    noise(Kind::Row, width);
    noise(Kind::Column, height + ", 1");
    noise(Kind::Empty, "0");
    noise(Kind::Image, height + ", " + width);
    filter(root);
    for (int i = 0; i < 12; ++i) add_any(root);
    finish_delays(root);
    RandomPatch made;
    std::string outputs;
    for (size_t i = 0; i < root.links.size(); ++i) {
      if (i + 3 < root.links.size() && below(6) != 0) continue;
      outputs += link(made.outputs.emplace_back("y" + std::to_string(i)), root.links[i].name);
    }
    made.text = patch("'gain': {'value': 0.7}, 'passes': {'type': 'i32', 'value': 2}", root.blocks,
                      outputs);
    return made;
  }

 private:
  struct Delay {
    Link link;
    std::string initial;
  };

  size_t below(size_t bound) { return random_() % bound; }
  std::string new_name() { return "b" + std::to_string(names_++); }

  // Mostly a recent one, so that chains form.
  std::string pick(const Scope& scope, Kind kind) {
    std::vector<std::string> names;
    for (const Link& each : scope.links) {
      if (each.kind == kind) names.push_back(each.name);
    }
    return below(3) != 0 ? names.back() : names[below(names.size())];
  }
  Kind any_kind() { return below(2) == 0 ? Kind::Image : static_cast<Kind>(below(6)); }

  std::string write(Scope& scope, const std::string& type, const std::string& inputs,
                    const std::string& rest = "") {
    std::string name = new_name();
    scope.blocks +=
        field(name, "{'type': '" + type + "', " + rest + "'in': {" + inputs + "}}") + "\n";
    return name;
  }
  std::string add(Scope& scope, Kind kind, const std::string& type, const std::string& inputs,
                  const std::string& rest = "") {
    return scope.links.emplace_back(Link{write(scope, type, inputs, rest), kind}).name;
  }
  static std::string code(const std::string& text, const std::string& more = "") {
    return "'set': {'code': '" + text + "'" + more + "}, ";
  }
  std::string scalar_test(Scope& scope, const std::string& text) {
    return write(scope, "math.expr", link("s", pick(scope, Kind::Scalar)), code(text));
  }

  void combine(Scope& scope, Kind kind) {
    constexpr std::array formulas = {"fract(a * 1.7 + b)", "max(a, b) * 0.9",
                                     "a > b ? a - b : b * 0.5"};
    const Kind other = kind == Kind::Image ? static_cast<Kind>(below(4))
                       : below(2) == 0     ? kind
                                           : Kind::Scalar;
    const std::string a = link("a", pick(scope, kind));
    const std::string b = link("b", pick(scope, other));
    add(scope, kind, "math.expr", a + b, code(formulas[below(3)]));
  }

  void stencils(Scope& scope) {
    constexpr std::array formulas = {
        "(x.at(-1, 0) + x.at(0, 1) + x.at(1, -1)) * 0.3 + b * 0.1",
        "(x.at(2, -2) + x.at(0, 2)) * 0.45 + b * fract(f32(here.x + 3 * here.y) * 0.37) * 0.1",
        "x.sample(here.uv * 1.3 - b * 0.2) + 0 * x"};
    constexpr std::array edges = {", 'edge': 'clamp'", ", 'edge': 'wrap'", ", 'edge': 'zero'"};
    for (size_t length = 1 + below(4); length > 0; --length) {
      const std::string x = link("x", pick(scope, Kind::Image));
      const std::string b = link("b", pick(scope, static_cast<Kind>(below(4))));
      const char* formula = formulas[below(7) % 3 % (below(3) == 0 ? 3 : 2)];
      add(scope, Kind::Image, "math.expr", x + b,
          code(formula, edges[below(5) == 0 ? below(3) : edge_]));
    }
  }

  // By way of a buffer that is larger than those that a loop carries.
  void wide_stencil(Scope& scope) {
    const std::string slope = write(scope, "math.expr", link("x", pick(scope, Kind::Image)),
                                    code("f32x2(x.at(1, 0), x.at(0, 1)) - x"));
    const std::string spread =
        write(scope, "math.expr", link("x", slope), code("x.at(-1, 0).x + x.at(0, -1).y"));
    add(scope, Kind::Image, "math.expr", link("x", spread) + link("b", pick(scope, Kind::Image)),
        code("fract(x.at(1, 1) * 0.2 + b.at(1, 0))"));
  }

  void reduce(Scope& scope) {
    constexpr std::array types = {"array.sum", "array.max", "array.mean"};
    const char* type = types[below(3)];
    const auto result = static_cast<Kind>(below(2) == 0 ? 0 : below(3));
    const std::string axis = result == Kind::Row      ? "'axis': 0"
                             : result == Kind::Column ? "'axis': 1, 'keepdims': true"
                                                      : "";
    const std::string total = write(
        scope, type, link("x", pick(scope, result == Kind::Scalar ? any_kind() : Kind::Image)),
        "'set': {" + axis + "}, ");
    add(scope, result, "math.expr", link("x", total), code("isfinite(x) ? fract(x) : 0.25"));
  }

  void filter(Scope& scope) {
    const std::string flat =
        write(scope, "array.reshape", link("x", pick(scope, Kind::Image)) + field("shape", "[-1]"));
    const std::string keep =
        write(scope, "math.greater", link("a", flat) + link("b", pick(scope, Kind::Scalar)));
    add(scope, Kind::Counted, "array.filter", link("x", flat) + link("keep", keep));
  }

  void append(Scope& scope) {
    const std::string x = link("x", pick(scope, Kind::Counted));
    add(scope, Kind::Counted, "array.append",
        x + link("values", pick(scope, below(2) == 0 ? Kind::Row : Kind::Counted)));
  }

  // Its `next` may come from any later block.
  void start_delay(Scope& scope) {
    const Kind kind = any_kind();
    const std::string initial = pick(scope, kind);
    delays_.push_back({scope.links.emplace_back(Link{new_name(), kind}), initial});
  }
  void finish_delays(Scope& scope, size_t first = 0) {
    for (; delays_.size() > first; delays_.pop_back()) {
      const Delay& delay = delays_.back();
      scope.blocks +=
          field(delay.link.name, "{'type': 'flow.delay', 'in': {" + link("initial", delay.initial) +
                                     link("next", pick(scope, delay.link.kind)) + "}}");
    }
  }

  // Every body sees one link of each kind, and a second image, as `in0` to `in6`.
  std::string body(const Scope& outer, const std::vector<Link>& given,
                   const std::vector<Link>& results, bool is_loop, bool is_while) {
    Scope scope{given, "", outer.depth + 1, outer.in_loop || is_loop};
    const size_t first_delay = delays_.size();
    for (size_t blocks = below(4); blocks > 0; --blocks) add_any(scope);
    finish_delays(scope, first_delay);
    std::string outputs;
    for (const Link& result : results) {
      if (below(3) != 0) combine(scope, result.kind);
      outputs += link(result.name, pick(scope, result.kind));
    }
    if (is_while) outputs += link("continue", scalar_test(scope, "s > 0.2"));
    return "{'blocks': {" + scope.blocks + "}, 'outputs': {" + outputs + "}}";
  }

  void region(Scope& scope) {
    std::vector<Link> given;
    std::vector<Link> results;
    std::string inputs;
    for (int k = 0; k < 7; ++k) {
      const Link& each = given.emplace_back(
          Link{"in" + std::to_string(k), k < 6 ? static_cast<Kind>(k) : Kind::Image});
      inputs += link(each.name, pick(scope, each.kind));
      if (k == 6 || below(k == 0 || k == 3 ? 2 : 6) == 0) results.push_back(each);
    }
    const size_t form = below(6);
    std::string bodies =
        field(form == 0 ? "then" : "body", body(scope, given, results, form >= 3, form == 5));
    if (form == 0) {
      inputs += link("condition", scalar_test(scope, "s > 0.5"));
      if (below(2) == 0) bodies += field("else", body(scope, given, results, false, false));
    } else if (form == 1) {
      inputs += link("index", scalar_test(scope, "i32(s * 3)"));
      const std::string first = body(scope, given, results, false, false);
      bodies = field("cases", "[" + first + ", " + body(scope, given, results, false, false) + "]");
    } else if (form == 3) {
      inputs += field("count", std::to_string(below(4)));
    } else if (form == 4) {
      inputs += link(
          "count", scope.depth == 0 && below(2) == 0 ? "passes" : scalar_test(scope, "i32(s * 5)"));
    } else if (form == 5) {
      bodies += "'set': {'limit': 5}, ";
    }
    constexpr std::array types = {"flow.if",     "flow.switch", "flow.group",
                                  "flow.repeat", "flow.repeat", "flow.while"};
    const std::string name = write(scope, types[form], inputs, bodies);
    for (const Link& result : results)
      scope.links.push_back({name + "." + result.name, result.kind});
  }

  void add_any(Scope& scope) {
    const size_t choice = below(16);
    if (choice < 3) return choice == 0 && scope.in_loop ? wide_stencil(scope) : stencils(scope);
    if (choice < 6) return reduce(scope);
    if (choice < 7) return filter(scope);
    if (choice < 8) return append(scope);
    if (choice < 10 && !scope.in_loop) return start_delay(scope);
    if (choice >= 10 && choice < 13 && scope.depth < 2) return region(scope);
    combine(scope, any_kind());
  }

  std::mt19937 random_;
  size_t edge_ = 0;
  int names_ = 0;
  std::vector<Delay> delays_;
};

}  // namespace

RandomPatch random_patch(unsigned seed) { return Maker(seed).make(); }

}  // namespace heddle::test
