#include "plan/code.hpp"

#include <array>

#include "core/text.hpp"

namespace heddle::plan {

uint32_t MapFunction::estimate_cost() const {
  // What a short call can hide: these expand to dozens of instructions.
  constexpr std::array<std::pair<std::string_view, uint32_t>, 9> calls = {{{"sin", 3},
                                                                           {"cos", 3},
                                                                           {"tan", 3},
                                                                           {"exp", 1},
                                                                           {"log", 2},
                                                                           {"pow", 4},
                                                                           {"sample", 4},
                                                                           {"Random", 8},
                                                                           {"normal", 8}}};
  size_t cost = 1 + body.size() / 64 + declarations.size() / 128;
  for (const std::string_view text : {std::string_view(body), std::string_view(declarations)}) {
    for (const auto& [name, extra] : calls) {
      for (size_t at = text.find(name); at != std::string_view::npos;
           at = text.find(name, at + 1)) {
        const bool starts_word = at == 0 || (text[at - 1] | 32) < 'a' || (text[at - 1] | 32) > 'z';
        cost += starts_word ? extra : 0;
      }
    }
  }
  return static_cast<uint32_t>(cost);
}

CodePtr Code::seal(Code code) {
  uint64_t hash = hash_of(code.text) ^ hash_of(code.entry);
  const auto mix = [&](uint64_t part) { hash = (hash ^ part) * 0x100000001b3 + (hash >> 29); };
  for (const MapFunction& function : code.map.functions) mix(hash_of(function.body));
  for (const MapCode::Variable& variable : code.map.variables) {
    mix(variable.type.code() * uint64_t{256} + static_cast<uint64_t>(variable.role) * 8 +
        variable.rank);
  }
  for (const MapCode::Call& call : code.map.calls) {
    mix(call.function);
    for (const uint32_t variable : call.variables) mix(variable);
  }
  code.hash = hash;
  return std::make_shared<const Code>(std::move(code));
}

}  // namespace heddle::plan
